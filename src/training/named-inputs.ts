// Reads and checks what a training's settings name: a file of IDs, a tokenizer, an earlier model, the shop's vectors.

import { readFile } from "node:fs/promises";
import { z } from "zod";
import { InputError } from "../errors.js";
import { forEachJsonEntry } from "../models/json-file.js";
import type { EarlierModel, StoredTokenizer } from "../models/learning.js";
import { tokenizerIn } from "../models/tokenizer-file.js";
import { IdTable } from "../search/id-table.js";
import type { Database } from "../store/database/database.js";
import {
  findActiveModel,
  findModels,
  readModelBytes,
  requireModel,
} from "../store/models/models.js";
import type { CatalogTrainingData } from "../store/models/training-data.js";
import type { TrainingTask } from "./thread.js";

const mostLevels = 8;
const mostCodesAt = (level: number): number => (level === 0 ? 4096 : 1024);

const idsShape = {
  whole: "Give an object with a list of codes for each item ID",
  value: z.array(
    z.union([z.string(), z.int()], "Give a code's name or a whole number"),
    "Give a list",
  ),
};

export async function withNamedInputs(
  db: Database,
  { ids, contents, histories, itemNumbers, otherCount }: CatalogTrainingData,
  settings: Record<string, unknown>,
): Promise<TrainingTask["data"]> {
  const storedTokenizer = settings.tokenizerFrom
    ? await readTokenizer(db, `${settings.tokenizerFrom}`)
    : undefined;
  if (settings.content === "supplied") checkVectors({ ids, contents });
  if (storedTokenizer?.contentSpace.source.kind === "supplied")
    checkVectors({ ids, contents }, storedTokenizer.contentSpace.width);
  const givenCodes = settings.ids ? await readIds(`${settings.ids}`, ids) : undefined;
  const earlier = await readEarlier(db, `${settings.continueFrom ?? "none"}`, itemNumbers);
  return { contents, histories, itemNumbers, otherCount, storedTokenizer, givenCodes, earlier };
}

async function readEarlier(
  db: Database,
  name: string,
  itemNumbers: Int32Array,
): Promise<EarlierModel | undefined> {
  if (name === "none") return undefined;
  const model = await (name === "auto" ? findActiveModel(db) : requireModel(db, name));
  if (!model || (name === "auto" && model.kind !== "generative")) return undefined;
  return { id: model.id, bytes: await readModelBytes(db, model), itemNumbers };
}

export async function readTokenizer(db: Database, name: string): Promise<StoredTokenizer> {
  const [model] = await findModels(db, [name]);
  const bytes = model
    ? await readModelBytes(db, model)
    : [await readNamed("tokenizerFrom", name, "a model's ID or a file")];
  return tokenizerIn(bytes, name);
}

/** An item with no vector is fine, and goes by its events alone. */
function checkVectors(
  { ids, contents }: Pick<CatalogTrainingData, "ids" | "contents">,
  tokenizerWidth?: number,
): void {
  const first = contents.findIndex(({ vector }) => vector);
  const width = contents[first]?.vector?.length;
  if (width === undefined) {
    throw new InputError(
      'No item has a vector. Give them in the field "vector" of upsertItems, or import a file with a column of that name.',
    );
  }
  const odd = contents.findIndex(({ vector }) => vector && vector.length !== width);
  if (odd >= 0) {
    throw new InputError(
      `The item "${ids[odd]}" has a vector of ${contents[odd].vector?.length} numbers, and "${ids[first]}" has ${width}. Make all vectors with one encoder, and import them again.`,
    );
  }
  if (width !== (tokenizerWidth ?? width)) {
    throw new InputError(
      `The tokenizer was fitted on vectors of ${tokenizerWidth} numbers, and the items have ${width}. Give vectors from the same encoder.`,
    );
  }
}

/** Each level's codes are numbered in the order in which they first come. */
async function readIds(path: string, ids: string[]): Promise<Int32Array> {
  const rows = new IdTable();
  for (const [row, id] of ids.entries()) rows.put(row, id);
  const given: ((string | number)[] | undefined)[] = ids.map(() => undefined);
  forEachJsonEntry(await readNamed("ids", path, "a JSON file"), path, idsShape, (id, codes) => {
    const row = rows.find(id);
    if (row >= 0) given[row] = codes;
  });
  const missing = ids.filter((_, row) => !given[row]);
  if (missing.length > 0) {
    throw new InputError(
      `${path} has no codes for ${missing.length} of the ${ids.length} items, such as "${missing[0]}". Add them, or leave out the setting "ids" to have IDs made.`,
    );
  }
  const lists = given.map((codes) => codes ?? []);
  const levels = lists[0].length;
  const odd = lists.findIndex(({ length }) => length !== levels);
  if (odd >= 0)
    throw new InputError(
      `In ${path}, the item "${ids[odd]}" has ${lists[odd].length} codes, and "${ids[0]}" has ${levels}. Give every item as many.`,
    );
  if (levels < 1 || levels > mostLevels)
    throw new InputError(`In ${path}, items have ${levels} codes. Give from 1 to ${mostLevels}.`);
  const numbers = lists[0].map(() => new Map<string, number>());
  const codes = Int32Array.from(lists.flat(), (code, at) => {
    const known = numbers[at % levels];
    if (!known.has(`${code}`)) known.set(`${code}`, known.size);
    return known.get(`${code}`) as number;
  });
  const wide = numbers.findIndex(({ size }, level) => size > mostCodesAt(level));
  if (wide >= 0)
    throw new InputError(
      `In ${path}, level ${wide + 1} has ${numbers[wide].size} different codes, and may have ${mostCodesAt(wide)}. Split it into two levels.`,
    );
  return codes;
}

function readNamed(setting: string, path: string, expected: string): Promise<Uint8Array> {
  return readFile(path).then(
    (bytes) => new Uint8Array(bytes),
    ({ code }: NodeJS.ErrnoException) => {
      throw new InputError(
        `Cannot read ${path} (${code}). The setting "${setting}" takes ${expected}.`,
      );
    },
  );
}
