// The files that an import's arguments name.

import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { InputError } from "../errors.js";

const readable = /\.((csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|xml|rss|atom)(\.gz)?|gz)$/i;
/** Files that an operating system or a spreadsheet leaves beside the real ones. */
const stray = /^(\.|~\$|__MACOSX$|readme)/i;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** A folder stands for the files in it and below it, by name: orders_2 comes before orders_10. */
export async function filesAt(paths: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
      files.push(path);
      continue;
    }
    const found = (await readdir(path, { recursive: true, withFileTypes: true }))
      .filter((entry) => !entry.isDirectory() && readable.test(entry.name))
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter(
        (file) =>
          !relative(path, file)
            .split(sep)
            .some((part) => stray.test(part)),
      );
    if (found.length === 0)
      throw new InputError(`The folder ${path} has no file of CSV, JSON, Parquet, xlsx or XML.`);
    files.push(...found.sort(byName));
  }
  return [...new Set(files)];
}
