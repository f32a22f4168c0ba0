// espalier audience: the users most likely to buy an item, with their scores, as CSV.

import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { Command } from "commander";
import { stringify } from "csv-stringify/sync";
import type { Place } from "../lists/audience/audiences.js";
import { wholeNumber } from "./arguments.js";
import { cannotWrite } from "./files.js";
import { interruption } from "./interrupt.js";
import { addStorageOptions, requireDatabase, type StorageOptions } from "./storage.js";
import { print, some } from "./terminal.js";

interface Options extends StorageOptions {
  item: string;
  first?: number;
  includeBuyers?: boolean;
}

const usersPerWrite = 2_000;
/** Each pass over all users finds this many, which bounds the memory. */
const usersPerPass = 100_000;

export function audienceCommand(): Command {
  return addStorageOptions(new Command("audience"))
    .description("write the users most likely to buy an item to a file, best first")
    .argument("<file>", "CSV, with the columns user_id, rank and score")
    .requiredOption("--item <id>", "the item to tell them about")
    .option("--first <count>", "how many users (default: all who like any item)", wholeNumber(1))
    .option("--include-buyers", "also those who have bought it")
    .action(run);
}

async function run(file: string, options: Options): Promise<void> {
  const { item: itemId, first = Infinity, includeBuyers = false } = options;
  const useDatabase = requireDatabase(options, "There are no users", "import events FILE");
  const signal = interruption("Interrupted. No file was written.");
  const { Shop } = await import("../shop/shop.js");
  const { Audiences } = await import("../lists/audience/audiences.js");
  const draft = `${file}.${process.pid}.part`;
  let written = 0;
  await useDatabase(async (db) => {
    const shop = await Shop.open(db);
    const audiences = new Audiences(shop, {
      membersPerRanking: usersPerPass,
      mostRankings: 1,
      signal,
    });
    async function* texts(): AsyncGenerator<string> {
      yield stringify([["user_id", "rank", "score"]]);
      for (let last: Place | undefined; written < first; ) {
        signal.throwIfAborted();
        const count = Math.min(usersPerWrite, first - written);
        const places = await audiences.read({ itemId, includeBuyers }, count, last);
        const rows = places.map(({ userId, score }) => [userId, ++written, +score.toPrecision(6)]);
        // A spreadsheet would run an ID that starts with = + - or @.
        yield stringify(rows, { escape_formulas: true });
        if (places.length < count) return;
        last = places.at(-1);
      }
    }
    try {
      await pipeline(texts, createWriteStream(draft));
      await rename(draft, file);
    } catch (error) {
      await rm(draft, { force: true });
      const failure = error as NodeJS.ErrnoException;
      if (failure.path === draft) cannotWrite(file, failure);
      throw error;
    } finally {
      await shop.close();
    }
  });
  print(`Wrote ${some(written, "user")} to ${file}.`);
}
