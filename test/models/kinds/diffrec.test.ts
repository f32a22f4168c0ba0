import { expect, test } from "vitest";
import { historyMatrix } from "../../../src/models/kinds/diffrec/columns.js";
import { Denoiser, withFold } from "../../../src/models/kinds/diffrec/denoiser.js";
import { Schedule } from "../../../src/models/kinds/diffrec/schedule.js";
import {
  parseDiffRecSettings,
  resolveSettings,
} from "../../../src/models/kinds/diffrec/settings.js";
import { StepSampler } from "../../../src/models/kinds/diffrec/step-sampler.js";
import { modelKind } from "../../../src/models/kinds.js";
import { Graph } from "../../../src/tensor/graph.js";
import { Random } from "../../../src/tensor/random.js";
import { withSession } from "../../../src/tensor/session.js";
import { fixedWeights, TrainableWeights } from "../../../src/tensor/weights.js";
import { trainKind } from "../../../src/training/kinds.js";
import { historiesOf } from "../../support/histories.js";

const range = (length) => [...Array(length).keys()];
const near = (numbers, digits = 5) => [...numbers].map((number) => expect.closeTo(number, digits));
const settingsOf = (given) => resolveSettings(parseDiffRecSettings(given), 10, 10);
const loud = { steps: 3, noiseScale: 0.5, noiseMin: 0.2, noiseMax: 0.9 };
const quiet = { report() {}, checkCanceled() {} };
const untitled = { title: null, description: null, attributes: {} };

test("the schedule, the loss weights and the posterior mean equal values worked out separately", () => {
  // ᾱ is 0.9, 0.7 and 0.5, so α is 0.9, 7/9 and 5/7, and the SNR is 9, 7/3 and 1.
  const schedule = new Schedule(
    settingsOf({ steps: 3, noiseScale: 1, noiseMin: 0.1, noiseMax: 0.5 }),
  );
  const at = (of) => [1, 2, 3].flatMap(of);
  expect(at((step) => schedule.variance(step))).toEqual(near([0.1, 0.3, 0.5]));
  expect(Object.values(schedule.corruption(2))).toEqual(near([0.83666, 0.547723]));
  expect(at((step) => schedule.lossWeight(step))).toEqual(near([1, 6.666667, 1.333333]));
  expect(at((step) => Object.values(schedule.reversal(step)))).toEqual(
    near([0, 1, 0.293972, 0.702728, 0.507093, 0.478091]),
  );
});

test("the true noise leads to the same mean as the true history", () => {
  const [byHistory, byNoise] = ["x0", "noise"].map(
    (predicts) => new Schedule(settingsOf({ ...loud, predicts })),
  );
  for (const step of [1, 2, 3]) {
    const { signal, noise } = byHistory.corruption(step);
    const noisy = signal * 0.8 + noise * -1.3;
    const [a, b] = [byHistory.reversal(step), byNoise.reversal(step)];
    expect(b.keep * noisy + b.take * -1.3).toBeCloseTo(a.keep * noisy + a.take * 0.8, 9);
  }
});

test("steps are drawn evenly until each has 10 losses, then by the root mean square of the last 10", () => {
  const sampler = new StepSampler(2);
  for (const loss of [99, ...Array(5).fill([1, 7]).flat()]) sampler.note(1, loss);
  for (const _ of range(9)) sampler.note(2, 15);
  expect(sampler.probabilities()).toEqual([0.5, 0.5]);
  sampler.note(2, 15);
  // The root mean squares are 5 and 15.
  expect(sampler.probabilities()).toEqual(near([0.25025, 0.74975], 9));
  const firsts = sampler.draw(4000, new Random(1)).filter(({ step }) => step === 1);
  expect([firsts.length / 4000, firsts[0].probability]).toEqual([
    expect.closeTo(0.25, 1),
    expect.closeTo(0.25025, 9),
  ]);
});

test.each(["x0", "noise"])(
  "predicting %s, the folded reverse process equals the plain one",
  async (predicts) => {
    const [settings, random] = [settingsOf({ ...loud, predicts, hidden: "5,3,4" }), new Random(1)];
    const predicting = (graph, weights) =>
      new Denoiser(weights, settings, 6).predict(
        graph.input("x", "float32", [2, 6]),
        graph.input("steps", "int32", [2]),
      );
    const scratch = new Graph();
    const trainable = new TrainableWeights(scratch, random);
    predicting(scratch, trainable);
    for (const { data } of Object.values(trainable.stored()))
      data.set(random.noise(data.length, 0.5));
    const stored = await withFold(trainable.stored(), {});
    const graph = new Graph();
    const weights = fixedWeights(graph, stored);
    const start = random.noise(12, 1);
    const outputs = {
      once: predicting(graph, weights),
      whole: new Denoiser(weights, settings, 6).reverse(graph.constant(start, [2, 6])),
    };
    await withSession(outputs, {}, async (session) => {
      let [x, whole] = [start];
      for (const step of [3, 2, 1]) {
        const run = await session.run({
          x: { data: x, shape: [2, 6] },
          steps: { data: Int32Array.of(step, step), shape: [2] },
        });
        const { keep, take } = new Schedule(settings).reversal(step);
        [x, whole] = [
          x.map((number, at) => keep * number + take * run.once.data[at]),
          run.whole.data,
        ];
      }
      expect([...whole]).toEqual(near(x, 4));
    });
  },
);

test("with temporal, weights rise evenly from the first event to the last", () => {
  const { data } = historyMatrix([[3, 0, 9, 1], [2]], (item) => (item < 4 ? item : -1), 4, {
    temporal: true,
    oldestWeight: 0.1,
  });
  expect([...data]).toEqual(near([0.4, 1, 0, 0.1, 0, 0, 1, 0]));
});

test("corruption steps change the scores, and every request gets the same noise", async () => {
  const kind = modelKind("diffrec");
  const data = {
    contents: Array(3).fill(untitled),
    histories: historiesOf([
      [0, 1],
      [1, 2],
    ]),
  };
  const model = await trainKind(
    "diffrec",
    data,
    { ...loud, hidden: 4, epochs: 2, stepSampling: "uniform" },
    quiet,
  );
  const scoresWith = async (corruptionSteps) => {
    const file = {
      itemNumbers: Int32Array.of(0, 1, 2),
      model: { ...model, settings: { ...model.settings, corruptionSteps } },
    };
    const served = await kind.load(file);
    const [{ entries }] = await served.recommend({ items: new Set([0, 1, 2]) }, { count: 3 }, [
      { history: [0], masked: [] },
    ]);
    await served.release();
    return entries;
  };
  expect(await scoresWith(2)).toEqual(await scoresWith(2));
  expect(await scoresWith(2)).not.toEqual(await scoresWith(0));
});

test.each([
  [
    {},
    /^DiffRec on 500000 items with events would have 2\.2 GB of weights, and take 17\.9 GB to train\. .* Use --set latent=true, narrower "hidden" layers, or --kind generative/,
  ],
  [{ noiseMin: 0.5 }, /^The setting "noiseMin" \(0\.5\) must be below "noiseMax" \(0\.01\)\.$/],
  [{ corruptionSteps: 41 }, /must be at most "steps" \(40\)/],
  [{ hidden: "600;200" }, /"hidden" must be 1 to 8 whole numbers with commas/],
])("with %j it is refused before any work", async (settings, message) => {
  const data = {
    contents: Array(500_000).fill(untitled),
    histories: historiesOf(range(50_000).map((user) => range(10).map((at) => 10 * user + at))),
  };
  const monitor = { ...quiet, report: () => expect.unreachable() };
  await expect(async () => trainKind("diffrec", data, settings, monitor)).rejects.toThrow(message);
});
