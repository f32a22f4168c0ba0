import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test, vi } from "vitest";
import { createContentEncoder, encodeContents } from "../../src/models/content/content.js";
import { readEncoderFiles } from "../../src/models/content/sentence-encoder.js";
import { readModelFile, writeModelFile } from "../../src/models/model-file.js";

const name = "Xenova/all-MiniLM-L6-v2";
const titled = (title) => ({ title, description: null, attributes: {} });

test("a pretrained encoder knows words that mean the same, and comes back from a model file", async (context) => {
  const files = await readEncoderFiles(name).catch((error) =>
    process.env.CI ? Promise.reject(error) : context.skip(error.message),
  );
  const model = {
    vocabulary: { terms: [], idf: new Float32Array() },
    width: 384,
    source: { kind: "encoder", files },
  };
  const space = readModelFile(
    writeModelFile({ kind: "any", itemNumbers: new Int32Array(), model }),
  ).model;
  const contents = [
    "leather couch",
    "fabric sofa",
    "diesel engine",
    null,
    "long ".repeat(5000),
  ].map(titled);
  const { data } = (await encodeContents(space, contents, { threads: 1, onProgress() {} })).vectors;
  const rowOf = (row) => [...data.subarray(384 * row, 384 * (row + 1))];
  const cosine = (a, b) =>
    rowOf(a).reduce((sum, number, at) => sum + number * data[384 * b + at], 0);
  expect(cosine(0, 1)).toBeGreaterThan(cosine(0, 2) + 0.3);
  expect([0, 3, 4].map((row) => cosine(row, row))).toEqual(Array(3).fill(expect.closeTo(1, 4)));

  const encoder = await createContentEncoder(space);
  const alone = await encoder.encode([contents[1]]).finally(() => encoder.release());
  expect([...alone.vectors.data]).toEqual(rowOf(1).map((number) => expect.closeTo(number, 4)));
});

test("an encoder that cannot be downloaded says what to do", async () => {
  const hub = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
  await once(hub, "listening");
  const origin = `http://127.0.0.1:${hub.address().port}`;
  vi.stubEnv("HF_ENDPOINT", origin);
  await expect(readEncoderFiles("no/such")).rejects.toThrow(
    `Cannot download ${origin}/no/such/resolve/main/onnx/model.onnx (status 404). Check the name and the network, or put`,
  );
  vi.unstubAllEnvs();
  hub.close();
});
