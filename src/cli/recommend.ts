// espalier recommend: a placement's lists for many users, as for a mailing.

import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { Command, InvalidArgumentError, Option } from "commander";
import { stringify } from "csv-stringify/sync";
import { InputError } from "../errors.js";
import { readUserIds } from "../import/user-ids.js";
import { reasonsFor } from "../lists/edge-reasons.js";
import { misfitAmong } from "../lists/kind-arguments.js";
import type { ListKindName } from "../lists/kinds.js";
import type { Feed } from "../lists/request.js";
import type { ServedPage } from "../lists/serve.js";
import type { Shop } from "../shop/shop.js";
import type { Database } from "../store/database/database.js";
import { erasedAmong } from "../store/users/erasures.js";
import { countUsers, listUsers } from "../store/users/users.js";
import { repeatable, wholeNumber } from "./arguments.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { cannotWrite } from "./files.js";
import { interruption } from "./interrupt.js";
import { ProgressBar } from "./progress.js";
import { addStorageOptions, requireDatabase, type StorageOptions } from "./storage.js";
import { print, some } from "./terminal.js";

interface Options extends StorageOptions, DeviceOptions {
  list: keyof typeof kinds;
  item?: string[];
  text?: string;
  by?: "bought" | "viewed" | "rising";
  days?: number;
  reasons?: boolean;
  placement?: string;
  users?: string;
  first: number;
  variables?: object;
  attribute?: string[];
}

/** By the names of their fields. */
const kinds = {
  recommendations: "forYou",
  similar: "similar",
  boughtTogether: "boughtTogether",
  buyAgain: "buyAgain",
  popular: "popular",
  rank: "rank",
  search: "search",
} satisfies Record<string, ListKindName>;

const usersAtOnce = 128;
const columns = ["user_id", "rank", "item_id", "title", "source", "arm", "request_id"];
const reasonColumns = ["reason", "reason_item_id"];

export function recommendCommand(): Command {
  return addDeviceOption(addStorageOptions(new Command("recommend")))
    .description("write a list for each of many users to a file")
    .argument("<file>", "CSV, or JSON Lines if its name ends in .jsonl")
    .addOption(
      new Option("--list <name>", "the kind of list")
        .choices(Object.keys(kinds))
        .default("recommendations"),
    )
    .addOption(repeatable("--item <id>", "an item for similar, boughtTogether or rank"))
    .option("--text <words>", "the words for search")
    .addOption(
      new Option("--by <measure>", "what popular counts (default: bought)").choices([
        "bought",
        "viewed",
        "rising",
      ]),
    )
    .option("--days <count>", "for popular: a plain count over this many days", wholeNumber(1))
    .option("--placement <id>", "the placement that makes the lists")
    .option("--users <file>", "a file with a column of user IDs (default: all users)")
    .option("--first <count>", "the length of each list", wholeNumber(1), 10)
    .option("--variables <json>", 'for the placement\'s rule, as in {"market": "de"}', objectIn)
    .addOption(repeatable("--attribute <name>", "add a column with this attribute of each item"))
    .option("--reasons", "add the columns reason and reason_item_id")
    .action(run);
}

function feedOf({ list, item = [], text, by, days, placement, variables }: Options): Feed {
  if (list === "similar" && item.length > 1)
    throw new InputError("The list similar starts from one item. Give --item once.");
  const feed = {
    kind: kinds[list],
    ...(list === "similar" ? { similarTo: item[0] } : { itemIds: item.length > 0 ? item : null }),
    text,
    by: by?.toUpperCase() as Feed["by"],
    days,
  };
  const misfit = misfitAmong(feed.kind, feed);
  if (!misfit) return { ...feed, placement, where: { variables } };
  const flag = ["text", "by", "days"].includes(misfit.name) ? `--${misfit.name}` : "--item";
  throw new InputError(
    misfit.isMissing
      ? `The list ${list} needs ${flag}.`
      : `The list ${list} takes no ${flag}. Leave it out, or choose another with --list.`,
  );
}

function objectIn(text: string): object {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Give JSON, as in {"market": "de"}.');
  }
}

async function* pagesOfUsers(db: Database, given?: string[]): AsyncGenerator<string[]> {
  for (let from = 0, last = ""; ; from += usersAtOnce) {
    const ids =
      given?.slice(from, from + usersAtOnce) ??
      (await listUsers(db, usersAtOnce, last)).map(({ id }) => id);
    if (ids.length === 0) return;
    yield ids;
    last = ids[ids.length - 1];
  }
}

function rowsOf(
  shop: Shop,
  page: ServedPage,
  userId: string,
  { attribute = [], reasons }: Options,
): unknown[][] {
  const { items, entries, arm, requestId } = page;
  const reasonCells = (reasons ? reasonsFor(shop, page) : []).map((reason) => [
    reason?.kind ?? null,
    reason?.item === undefined ? null : shop.constraints.items.idOf(reason.item),
  ]);
  return items.map(({ id, title, attributes }, at) => [
    ...[userId, at + 1, id, title, entries[at].source.shownAs, arm ?? null, requestId],
    ...(reasonCells[at] ?? []),
    ...attribute.map((name) => (Object.hasOwn(attributes, name) ? attributes[name] : null)),
  ]);
}

function jsonLinesOf(rows: unknown[][], names: string[]): string {
  const objects = rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
  return objects.map((object) => `${JSON.stringify(object)}\n`).join("");
}

function csvOf(rows: unknown[][]): string {
  // A spreadsheet would run a cell that starts with = + - or @.
  return stringify(rows, {
    escape_formulas: true,
    cast: {
      boolean: String,
      number: (value) => ({ value: String(value), escape_formulas: false }),
    },
  });
}

async function run(file: string, options: Options): Promise<void> {
  const request = { ...feedOf(options), first: options.first };
  const useDatabase = requireDatabase(options, "There are no items to recommend");
  const given = options.users === undefined ? undefined : await readUserIds(options.users);
  const names = [
    ...columns,
    ...(options.reasons ? reasonColumns : []),
    ...(options.attribute ?? []),
  ];
  const isJson = /\.(jsonl|ndjson)$/i.test(file);
  const textOf = (rows: unknown[][]): string => (isJson ? jsonLinesOf(rows, names) : csvOf(rows));
  await chooseDevice(options);
  const signal = interruption("Interrupted. No file was written.");
  const { Shop } = await import("../shop/shop.js");
  const { serveList } = await import("../lists/serve.js");
  const [bar, draft] = [new ProgressBar(), `${file}.${process.pid}.part`];
  let [done, leftOut, empty] = [0, 0, 0];
  await useDatabase(async (db) => {
    const shop = await Shop.open(db);
    // A mistyped ID would otherwise mail everyone a list that has nothing to do with the item.
    const unknown = options.item?.find((id) => shop.constraints.items.numberOf(id) === undefined);
    const total = given?.length ?? (await countUsers(db));
    async function* texts(): AsyncGenerator<string> {
      if (!isJson) yield textOf([names]);
      for await (const ids of pagesOfUsers(db, given)) {
        signal.throwIfAborted();
        const erased = await erasedAmong(db, ids);
        const kept = ids.filter((id) => !erased.has(id));
        const pages = await Promise.all(
          kept.map((userId) => serveList(shop, { ...request, userId })),
        );
        yield textOf(pages.flatMap((page, at) => rowsOf(shop, page, kept[at], options)));
        empty += pages.filter(({ items }) => items.length === 0).length;
        leftOut += ids.length - kept.length;
        await shop.requests.flush();
        done += ids.length;
        bar.report({ stage: "Recommending", done, total });
      }
    }
    try {
      if (unknown !== undefined) throw new InputError(`There is no item "${unknown}".`);
      await pipeline(texts, createWriteStream(draft));
      await rename(draft, file);
    } catch (error) {
      await rm(draft, { force: true });
      const failure = error as NodeJS.ErrnoException;
      if (failure.path === draft) cannotWrite(file, failure);
      throw error;
    } finally {
      bar.stop();
      await shop.close();
    }
  });
  print(`Wrote the lists of ${some(done - leftOut, "user")} to ${file}.`);
  if (empty > 0) print(`The list was empty for ${some(empty, "user")}.`);
  if (leftOut > 0) print(`Left out ${some(leftOut, "erased user")}.`);
}
