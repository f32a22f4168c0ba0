// What earlier versions stored must open, whole. Never write these files again: add a migration.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";
import { restoreDatabase } from "../../src/store/snapshot/restore.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";
import { unpack } from "./unpack.js";

const kept = readdirSync("test/released").filter((name) => name.startsWith("format-"));

describe.each(kept)("%s", async (name) => {
  const cwd = await unpack(`${name}/shop.tar.br`);
  const { key, query, data } = JSON.parse(readFileSync(join(cwd, "answer.json"), "utf8"));
  const answerOf = async (db) => {
    const answer = await (await startServer(db)).as(key).ask(query);
    // Later releases have more built-in types.
    const wasKnown = ({ name }) => data.eventTypes.some((type) => type.name === name);
    return { ...answer, eventTypes: answer.eventTypes.filter(wasKnown) };
  };

  test("its data folder gives the same items, events, sets and lists, with its own key", async () => {
    const db = await openDatabase({ folder: join(cwd, "data") });
    atEnd(() => db.close());
    expect(await answerOf(db)).toEqual(data);
  });

  test("so does its export", async () => {
    const db = await temporaryDatabase();
    await restoreDatabase(db, join(cwd, "export"));
    expect(await answerOf(db)).toEqual(data);
  });
});
