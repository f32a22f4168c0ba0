import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { paceOf, writeInBatches } from "../../src/import/batches.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { openDatabase } from "../../src/store/database/database.js";
import { activateModel, saveModel } from "../../src/store/models/models.js";
import { reportProcess } from "../../src/store/models/processes.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryFolder } from "../support/database.js";

const db = await openDatabase({ folder: temporaryFolder() });
atEnd(() => db.close());
const model = { kind: "generative", settings: {}, catalogVersion: 0, bytes: [new Uint8Array(1)] };
await activateModel(db, await saveModel(db, model));

const server = { id: "server", host: "here", serves: true, runsJobs: false, modelIds: [] };
const report = (catalogVersion) => reportProcess(db, { ...server, catalogVersion });

function startWriting(on, name) {
  const rows = Array.from({ length: 30 }, (_, at) => ({ id: `${name}-${at}`, title: name }));
  const versions = [];
  const write = (batch) => async () => {
    versions.push((await upsertItems(on, batch)).catalogVersion);
  };
  return { versions, done: writeInBatches([rows], write, paceOf(on, "items")) };
}

test("the next write of items waits until the servers have taken in the last", async () => {
  await report(0);
  const { versions, done } = startWriting(db, "tent");
  await expect.poll(() => versions.length, { timeout: 20_000 }).toBe(1);
  await setTimeout(500);
  expect(versions).toHaveLength(1);
  await report(versions[0]);
  await done;
  expect(versions).toHaveLength(2);
});

test("a server that stays behind does not stop an import", async () => {
  let isOver = false;
  const beating = (async () => {
    for (; !isOver; await setTimeout(100)) await report(0);
  })();
  const { versions, done } = startWriting(
    { ...db, limits: { ...db.limits, silenceSeconds: 1 } },
    "boot",
  );
  await done;
  isOver = true;
  await beating;
  expect(versions).toHaveLength(2);
});
