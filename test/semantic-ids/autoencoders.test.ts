import { expect, test } from "vitest";
import { encodeLatent } from "../../src/semantic-ids/autoencoder.js";
import { codeUse } from "../../src/semantic-ids/code-use.js";
import { batchLoss, fitAutoencoder } from "../../src/semantic-ids/fit-autoencoder.js";
import { calibrationLoss, hsic } from "../../src/semantic-ids/hsic.js";
import { suitedTo } from "../../src/semantic-ids/recentering.js";
import { codesOf } from "../../src/semantic-ids/tokenizer.js";
import { createAdamW } from "../../src/tensor/adamw.js";
import { gradients } from "../../src/tensor/gradients.js";
import { Graph } from "../../src/tensor/graph.js";
import { reshape } from "../../src/tensor/ops.js";
import { Random } from "../../src/tensor/random.js";
import { withSession } from "../../src/tensor/session.js";
import { fixedWeights, TrainableWeights } from "../../src/tensor/weights.js";

const range = (length) => [...Array(length).keys()];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const value = async (output) => [
  ...(await withSession({ output }, {}, (session) => session.run({}))).output.data,
];

const [perDomain, width] = [100, 12];
/** Two domains, each in six dimensions of its own, around a mean of its own. */
const data = new Random(1)
  .noise(2 * perDomain * width, 0.5)
  .map((number, at) => (at % width < 6 === at < perDomain * width ? 0.5 + number : 0));
const content = { data, shape: [2 * perDomain, width] };
const domains = [0, 1].map((domain) =>
  Int32Array.from(range(perDomain), (row) => domain * perDomain + row),
);

async function idsBy(mixture, from) {
  const plan = { ...mixture, steps: 120, calibrationWeight: 0.03 };
  const weights = await fitAutoencoder(content, from, plan, {
    random: new Random(1),
    threads: 1,
    onProgress() {},
  });
  return value(
    codesOf({ kind: "autoencoder", mixture, weights }, new Graph().constant(data, content.shape)),
  );
}

test("an RQ-VAE uses its codes, and keeps unlike items apart", async () => {
  const ids = await idsBy({ levels: 3, codebookSize: 8, experts: 0, activeExperts: 0 }, [
    Int32Array.from(range(200)),
  ]);
  expect(codeUse(Int32Array.from(ids), [8, 8, 8])).toEqual([1, 1, 1]);
  const [first, second] = domains.map((rows) => new Set(Array.from(rows, (row) => ids[3 * row])));
  expect([...first].filter((code) => second.has(code))).toEqual([]);
  expect(
    new Set(range(200).map((row) => ids.slice(3 * row, 3 * row + 3).join())).size,
  ).toBeGreaterThan(130);
});

test("UniTok puts the chosen experts before the codes, and each domain keeps to its own", async () => {
  const ids = await idsBy({ levels: 2, codebookSize: 8, experts: 2, activeExperts: 2 }, domains);
  // Routing is learned after the start, so a few items may change sides.
  const own = range(200).filter((row) => ids[4 * row] === Math.floor(row / perDomain));
  expect(own.length).toBeGreaterThan(190);
  expect(range(200).map((row) => ids[4 * row] + ids[4 * row + 1])).toEqual(Array(200).fill(1));
  const use = codeUse(Int32Array.from(ids.slice(4 * perDomain)), [2, 2, 8, 8]);
  expect(Math.min(...use.slice(2))).toBeGreaterThanOrEqual(7 / 8);
});

test("a tokenizer is moved to a catalog that crowds its codes, and only to such a one", async () => {
  const mixture = { levels: 2, codebookSize: 16, experts: 0, activeExperts: 0 };
  const random = new Random(2);
  const [familiar, foreign] = [0, 8].map((offset) => ({
    data: random.noise(400 * width, 1).map((number) => number + offset),
    shape: [400, width],
  }));
  const weights = await fitAutoencoder(
    familiar,
    [Int32Array.from(range(400))],
    { ...mixture, steps: 60, calibrationWeight: 0 },
    { random, threads: 1, onProgress() {} },
  );
  const tokenizer = { kind: "autoencoder", mixture, weights };
  const useOf = async (one) => {
    const codes = await value(codesOf(one, new Graph().constant(foreign.data, foreign.shape)));
    return codeUse(Int32Array.from(codes), [16, 16])[0];
  };
  const moved = await suitedTo(tokenizer, foreign);
  expect(await useOf(tokenizer)).toBeLessThan(0.3);
  expect(await useOf(moved)).toBeGreaterThan(0.9);
  expect(await suitedTo(tokenizer, familiar)).toBe(tokenizer);
  expect(await suitedTo(moved, familiar)).toBe(moved);
});

test("HSIC equals tr(UHVH) / (n - 1)² worked out with plain loops", async () => {
  const [n, random, graph] = [range(5), new Random(3), new Graph()];
  const points = [random.noise(15, 1), random.noise(15, 4)];
  const [u, v] = points.map((p) => {
    const distances = n.map((i) =>
      n.map((j) => sum(range(3).map((k) => (p[3 * i + k] - p[3 * j + k]) ** 2))),
    );
    return distances.map((row) =>
      row.map((distance) => Math.exp(-distance / (sum(distances.flat()) / 25))),
    );
  });
  const h = n.map((i) => n.map((j) => Number(i === j) - 1 / 5));
  const product = [u, h, v, h].reduce((a, b) =>
    n.map((i) => n.map((j) => sum(n.map((k) => a[i][k] * b[k][j])))),
  );
  const [figure] = await value(hsic(...points.map((p) => graph.constant(p, [1, 5, 3]))));
  expect(figure).toBeCloseTo(sum(n.map((i) => product[i][i])) / 16, 5);
});

test("the HSIC term changes the gradient of the encoder", async () => {
  const shape = [2, perDomain, width];
  const plan = { levels: 1, codebookSize: 2, experts: 2, activeExperts: 1 };
  const scratch = new Graph();
  const start = new TrainableWeights(scratch, new Random(1));
  batchLoss(start, scratch.constant(data, shape), { ...plan, calibrationWeight: 0 }, true);
  const slopeAt = (calibrationWeight) => {
    const graph = new Graph();
    const weights = fixedWeights(graph, start.stored());
    const loss = batchLoss(
      weights,
      graph.constant(data, shape),
      { ...plan, calibrationWeight },
      true,
    );
    return value(gradients(loss, [weights.get("encoder0.matrix")])[0]);
  };
  const [without, withTerm] = [await slopeAt(0), await slopeAt(1)];
  expect(Math.hypot(...withTerm.map((slope, at) => slope - without[at]))).toBeGreaterThan(1e-3);
});

test("the HSIC term evens out the domains", async () => {
  const graph = new Graph();
  const weights = new TrainableWeights(graph, new Random(1));
  // The second domain varies along one line, so it starts with a far higher figure.
  const uneven = data.map((number, at) =>
    at < perDomain * width || at % width === 11 ? number : Math.sign(number) ** 2,
  );
  const figuresBy = (on, its) =>
    hsic(
      on.constant(uneven, [2, perDomain, width]),
      reshape(encodeLatent(its, on.constant(uneven, content.shape)), [2, perDomain, 32]),
    );
  const optimizer = await createAdamW(calibrationLoss(figuresBy(graph, weights), 0), weights, {
    weightDecay: 0,
  });
  const gap = async () => {
    const other = new Graph();
    const [a, b] = await value(figuresBy(other, fixedWeights(other, weights.stored())));
    return Math.abs(a - b);
  };
  const before = await gap();
  for (let step = 0; step < 60; step++) await optimizer.step({}, 0.003);
  await optimizer.release();
  expect(await gap()).toBeLessThan(before / 2);
});
