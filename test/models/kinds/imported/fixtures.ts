// The two tiny exports, and what Hugging Face generated with them.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "../../../support/database.js";

const formats = { t5: {}, gpt2: { tokenOffsets: [3, 11, 19], prefix: [2] } };

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export function sourceOf(name) {
  const folder = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
  return { folder, codes: join(folder, "codes.json"), ...formats[name] };
}

export const casesOf = (name) => readJson(sourceOf(name).folder, "expected.json");

/** A copy that a test may change. */
export function copyOf(name) {
  const folder = temporaryFolder();
  cpSync(sourceOf(name).folder, folder, { recursive: true });
  return { ...sourceOf(name), folder, codes: join(folder, "codes.json") };
}

export function editJson(path, edit) {
  writeFileSync(path, JSON.stringify(edit(readJson(path))));
}
