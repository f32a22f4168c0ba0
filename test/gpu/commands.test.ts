// --device, through the real commands.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { openDatabase } from "../../src/store/database/database.js";
import { failureOf } from "../../src/tensor/find-device.js";
import { atEnd } from "../support/cleanups.js";
import { espalier, startEspalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { gpuDevice, hasCard, needGpu, needLosableVulkan } from "../support/gpu.js";
import { adminKey, apiOf, clients } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const size = { items: 80, users: 40 };
const shop = generateShop(size);
const data = temporaryFolder();
const requests = [
  { strategy: "BEAM" },
  { strategy: "BEAM", rescore: false },
  { strategy: "EXHAUSTIVE", rescore: false },
].map((options, user) => ({ userId: shop.users[user].id, options }));

let training = null;
async function train() {
  const db = await openDatabase({ folder: data });
  await stockAndTrain(db, size);
  await db.close();
}

/** Gives `work` a server with two ranking threads. Returns how the command ended. */
async function whileServing(args, env, work) {
  training ??= train();
  await training;
  const server = startEspalier(["serve", "--port", "0", "--data", data, ...args], {
    env: { ...env, ESPALIER_ADMIN_KEY: adminKey, ESPALIER_MAX_RANKING_THREADS: "2" },
  });
  atEnd(() => server.child.kill("SIGKILL"));
  const [, url] = await server.printed(/Serving GraphQL at (\S+)/);
  try {
    await work(apiOf(clients["graphql-request"](url)));
  } finally {
    server.child.kill("SIGTERM");
    await server.finished;
  }
  return server.finished;
}

const listsFrom = (api) =>
  Promise.all(requests.map(async (request) => (await api.recommend(request)).edges));

test("auto takes CUDA where that starts, but serves a trained model on the CPU", async (context) => {
  const env = needGpu(context);
  const stderr =
    hasCard && !(await failureOf("cuda"))
      ? "Device: cuda for trainings and imported models, and otherwise cpu.\n"
      : "Device: cpu (found no GPU to use).\n";
  const lists = [];
  const keepLists = async (api) => {
    // One at a time, since a batch may round otherwise.
    for (const request of requests) lists.push((await api.recommend(request)).edges);
  };
  expect(await whileServing([], env, keepLists)).toMatchObject({ status: 0, stderr });
  await whileServing(["--device", "cpu"], env, keepLists);
  expect(lists.slice(0, 3)).toEqual(lists.slice(3));
});

test("the GPU recommends what the CPU does", async (context) => {
  const env = needGpu(context);
  let expected = [];
  await whileServing(["--device", "cpu"], env, async (api) => {
    expected = await listsFrom(api);
  });
  expect(expected.flat().map(({ source }) => source)).toEqual(Array(30).fill("MODEL"));

  const onGpu = await whileServing(["--device", gpuDevice], env, async (api) => {
    expect(await listsFrom(api)).toEqual(
      expected.map((list) =>
        list.map((edge) => ({ ...edge, score: expect.closeTo(edge.score, 3) })),
      ),
    );
  });
  expect(onGpu).toMatchObject({ status: 0, stderr: expect.not.stringContaining("onnxruntime") });
});

test("a lost device fails the request in flight, and later ones get a new device", async (context) => {
  const { env, lose } = needLosableVulkan(context);
  const ended = await whileServing(["--device", "webgpu"], env, async (api) => {
    const ids = async () => (await api.recommend(requests[0])).ids;
    const before = await ids();
    lose();
    await expect(ids()).rejects.toThrow();
    await expect.poll(ids, { timeout: 30_000, interval: 200 }).toEqual(before);
  });
  expect(ended).toMatchObject({ status: 0, stderr: expect.stringContaining("The GPU was lost.") });
});

test.each([
  ["webgpu", /^WebGPU found no working GPU\. .* --device cpu\. The runtime said: .+\n$/],
  [
    "cuda",
    /^CUDA did not start\. .*INSTALL=cuda12 .* The runtime said: .*(libonnxruntime_providers_|no CUDA-capable device).*\n$/,
  ],
])("--device %s with no such device is one error, before any work", async (device, message) => {
  const folder = join(temporaryFolder(), "new");
  const none = join(folder, "none.json");
  const env = { VK_DRIVER_FILES: none, VK_ICD_FILENAMES: none, CUDA_VISIBLE_DEVICES: "-1" };
  const args = ["serve", "--port", "0", "--data", folder, "--device", device];
  expect(await espalier(args, { env })).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(folder)).toBe(false);
});
