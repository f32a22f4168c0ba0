// Turns an Optimum export and its codes file into a model, or says what is wrong with them.

import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { Bitmap } from "../../../engine/bitmap.js";
import { InputError } from "../../../errors.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { parseJson } from "../../json-file.js";
import type { ServingModel } from "../../serving.js";
import { readCodes } from "./codes-file.js";
import type { Files, ImportedModel, PromptFormat } from "./model.js";
import { chooseGraphFiles, declaredVocabularySize, readParts } from "./parts.js";
import { loadImported } from "./serving.js";
import { tokenizerFiles, Vocabulary } from "./vocabulary.js";

/** Tokens by name or by ID. */
type Tokens = (string | number)[];

export interface ExportSource {
  folder: string;
  /** The path of the item-to-codes file. */
  codes: string;
  tokenOffsets?: number[];
  historyLength?: number;
  prefix?: Tokens;
  separator?: Tokens;
  suffix?: Tokens;
}

const defaultHistoryLength = 20;

const configShape = z.object({
  model_type: z.string(),
  vocab_size: z.int().positive(),
  is_encoder_decoder: z.boolean().default(false),
  decoder_start_token_id: z.int().nullish(),
  eos_token_id: z.union([z.int(), z.array(z.int())]).nullish(),
  n_positions: z.int().nullish(),
  max_position_embeddings: z.int().nullish(),
});
type Config = z.infer<typeof configShape>;

/** `ids` names the item in each of the model's rows. */
export async function readExport(
  source: ExportSource,
): Promise<{ model: ImportedModel; ids: string[] }> {
  const { files, config } = await readFolder(source.folder);
  const hasEncoder = config.is_encoder_decoder;
  const size = declaredVocabularySize(readParts(files, hasEncoder)) ?? config.vocab_size;
  const vocabulary = new Vocabulary(files, size);
  const codesFile = { name: basename(source.codes), bytes: await read(source.codes) };
  const { ids, ...codes } = readCodes(codesFile, vocabulary, source.tokenOffsets);

  const resolve = (tokens: Tokens, subject: string): number[] =>
    tokens.map((token) => vocabulary.resolve(token, subject));
  const end = hasEncoder ? [config.eos_token_id ?? []].flat().slice(0, 1) : [];
  const format = {
    historyLength: source.historyLength ?? defaultHistoryLength,
    prefix: resolve(source.prefix ?? [], "--prefix has"),
    separator: resolve(source.separator ?? [], "--separator has"),
    suffix: resolve(source.suffix ?? end, "--suffix has"),
  };
  if (!hasEncoder) checkPositions(config, format, codes.depth);
  const settings = {
    modelType: config.model_type,
    ...format,
    decoderStartToken: hasEncoder ? startTokenOf(config, vocabulary) : undefined,
    tokenOffsets: source.tokenOffsets,
  };
  const model = { ...codes, settings, files: { ...files, "semantic-ids.json": codesFile.bytes } };
  await tryOut(model, ids.length);
  return { model, ids };
}

async function readFolder(folder: string): Promise<{ files: Files; config: Config }> {
  const names = await readdir(folder).catch((): string[] => []);
  if (!names.includes("config.json")) {
    throw new InputError(
      `There is no config.json in ${folder}. Give the folder that optimum-cli export onnx wrote.`,
    );
  }
  const files: Files = { "config.json": await read(join(folder, "config.json")) };
  const config = parseJson(files["config.json"], "config.json", configShape);
  const wanted = [
    ...chooseGraphFiles(names, config.is_encoder_decoder),
    ...tokenizerFiles.filter((name) => names.includes(name)),
  ];
  for (const name of wanted) files[name] = await read(join(folder, name));
  return { files, config };
}

function read(path: string): Promise<Uint8Array> {
  return readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(
      code === "ENOENT"
        ? `There is no file ${path}. Check the path.`
        : `The file ${path} cannot be read (${code}). Check the path and its permissions.`,
    );
  });
}

function startTokenOf(config: Config, vocabulary: Vocabulary): number {
  const token = config.decoder_start_token_id;
  if (token != null) return vocabulary.resolve(token, "decoder_start_token_id in config.json is");
  throw new InputError(
    "config.json has no decoder_start_token_id. Add the token that the decoder starts from, which for a T5 is 0.",
  );
}

function checkPositions(config: Config, format: PromptFormat, depth: number): void {
  const { historyLength, prefix, separator, suffix } = format;
  const most = config.n_positions ?? config.max_position_embeddings ?? Infinity;
  // The last code is never fed back.
  const fixed = prefix.length + suffix.length - separator.length + depth - 1;
  const fitting = Math.floor((most - fixed) / (depth + separator.length));
  if (historyLength <= fitting) return;
  throw new InputError(
    fitting < 1
      ? `The model has ${most} positions, too few for a prompt with one item. Shorten --prefix or --suffix.`
      : `The model has ${most} positions, too few for a history of ${historyLength} items. Give --history-length ${fitting} or less.`,
  );
}

/** Names and types can be right in a model that does not run, so it serves one longest request. */
async function tryOut(model: ImportedModel, itemCount: number): Promise<void> {
  const itemNumbers = indicesBelow(Math.min(itemCount, 8));
  const eligible = { key: "trial", items: new Bitmap(itemNumbers), catalogVersion: 0 };
  const query = { history: Array(model.settings.historyLength).fill(0), masked: [] };
  const options = { count: itemNumbers.length, strategy: "BEAM" } as const;
  let loaded: ServingModel | undefined;
  let scored: number;
  try {
    const file = { kind: "imported", itemNumbers, model };
    loaded = await loadImported(file, { trieCacheBytes: 2 ** 20 });
    const [{ entries }] = await loaded.recommend(eligible, options, [query]);
    scored = entries.filter(({ score }) => Number.isFinite(score)).length;
  } catch (cause) {
    const { message } = cause as Error;
    throw new InputError(`ONNX Runtime cannot run the model: ${message.trim()}`, { cause });
  } finally {
    await loaded?.release();
  }
  if (scored < itemNumbers.length) {
    throw new InputError("The model's logits are not finite numbers. Check its weights.");
  }
}
