// Reads JSON and JSON Lines as records, without holding the file.

import { Tokenizer, TokenParser } from "@streamparser/json";
import { InputError } from "../../errors.js";
import type { Limits } from "../../limits.js";
import { isRecord } from "../../store/validation.js";
import type { HeaderScore } from "../table.js";
import type { Numbered, RecordFile } from "./records.js";
import { pastRowLimit, type TextFile } from "./text.js";

/** A whole number too long for a float, as IDs can be, keeps its digits. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return (/^-?\d{16,}$/.test(text) ? BigInt(text) : Number(text)) as number;
  }
}

function parserOf(
  paths: string[],
  onValue: TokenParser["onValue"],
): { write(text: string): void; isEnded(): boolean } {
  const [tokenizer, parser] = [new ExactTokenizer(), new TokenParser({ paths, keepStack: false })];
  tokenizer.onToken = (token): void => parser.write(token);
  parser.onValue = onValue;
  return { write: (text) => tokenizer.write(text), isEnded: () => parser.isEnded };
}

const usualListName = /^(items|products|users|customers|events|data|records|results|rows)$/i;

/** True for an object with the fields of a record, unless only an ID stands beside a usual list. */
async function isOneRecord(file: TextFile, score: HeaderScore, limits: Limits): Promise<boolean> {
  if (file.sizeBytes > limits.itemBytes) return false;
  let text = "";
  for await (const piece of file.pieces()) text += piece;
  const { value } = recordOf(text, 1);
  if (!isRecord(value)) return false;
  const names = Object.keys(value);
  const points = score(names.filter((name) => typeof value[name] !== "object"));
  const wraps = names.some(
    (name) => usualListName.test(name) && Array.isArray(value[name]) && value[name].some(isRecord),
  );
  return wraps ? points > score.least : points >= score.least;
}

/** One record, a list of them, or an object with one such list in it, such as {"products": [...]}. */
export async function jsonRecords(
  file: TextFile,
  score: HeaderScore,
  limits: Limits,
): Promise<RecordFile> {
  const { name, sizeBytes, pieces } = file;
  const inObject = (await isOneRecord(file, score, limits)) ? "$" : "$.*.*";
  async function* records(onProgress?: (doneBytes: number) => void): AsyncGenerator<Numbered[]> {
    const ready: Numbered[] = [];
    let [count, line, unfinishedLength] = [0, 1, 0];
    let listName: unknown;
    const take: TokenParser["onValue"] = ({ value, key, stack }) => {
      const inList = stack.at(1)?.key;
      if (inList !== undefined && (typeof key !== "number" || typeof value !== "object")) return;
      if (count > 0 && inList !== listName) {
        throw new InputError(
          `${name} has the lists "${listName}" and "${inList}". Save the one that is meant as a file of its own.`,
        );
      }
      listName = inList;
      unfinishedLength = 0;
      ready.push({ line: ++count, value });
    };
    let parser: ReturnType<typeof parserOf> | undefined;
    for await (const piece of pieces(onProgress)) {
      if (!parser && piece.trim() !== "")
        parser = parserOf([/^\s*\[/.test(piece) ? "$.*" : inObject], take);
      // By lines, so that a fault has a place.
      for (const part of piece.split(/(?<=\n)/)) {
        try {
          if (!parser?.isEnded()) parser?.write(part);
          else if (part.trim() !== "") throw new Error("more follows its end");
        } catch (error) {
          if (error instanceof InputError) throw error;
          const cause = (error as Error).message.replace(
            / at (chunk )?position.*| in state.*/s,
            "",
          );
          throw new InputError(
            `${name}:${line}: This is not JSON (${cause}). Correct it, or add --format jsonl if the file has an object a line.`,
          );
        }
        unfinishedLength += part.length;
        if (part.endsWith("\n")) line++;
      }
      if (unfinishedLength > limits.itemBytes + piece.length)
        throw pastRowLimit(name, count + 1, limits);
      yield ready.splice(0);
    }
    if (parser && !parser.isEnded())
      throw new InputError(
        `${name}:${line}: The file is cut short, after ${count} records. Copy or export it again.`,
      );
  }
  return { name, sizeBytes, records };
}

export function jsonLineRecords({ name, sizeBytes, pieces }: TextFile, limits: Limits): RecordFile {
  async function* records(onProgress?: (doneBytes: number) => void): AsyncGenerator<Numbered[]> {
    let [line, rest] = [0, ""];
    const read = (text: string): Numbered[] => {
      line++;
      if (text.length > limits.itemBytes) throw pastRowLimit(name, line, limits);
      if (line === 1 && /^\s*\[/.test(text))
        throw new InputError(
          `${name} starts as one JSON list, and not with an object a line. Add --format json.`,
        );
      return text.trim() === "" ? [] : [recordOf(text, line)];
    };
    for await (const piece of pieces(onProgress)) {
      const lines = (rest + piece).split(/\r\n|\n|\r(?!$)/);
      rest = lines.pop() ?? "";
      const some = lines.flatMap(read);
      if (rest.length > limits.itemBytes) throw pastRowLimit(name, line + 1, limits);
      yield some;
    }
    const last = read(rest);
    if (last[0]?.fault)
      throw new InputError(
        `${name}:${line}: The file is cut short in this line. Copy or export it again.`,
      );
    yield last;
  }
  return { name, sizeBytes, records };
}

function recordOf(text: string, line: number): Numbered {
  try {
    const record: Numbered = { line, value: JSON.parse(text) };
    if (/\d{16}/.test(text))
      parserOf(["$"], ({ value }) => Object.assign(record, { value })).write(text);
    return record;
  } catch (error) {
    return {
      line,
      fault: `This line is not JSON (${(error as Error).message.replace(/\s+/g, " ")}).`,
    };
  }
}
