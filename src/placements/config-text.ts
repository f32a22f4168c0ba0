// Reads a configuration's YAML, of which JSON is a part.

import { parse, YAMLError } from "yaml";
import { InputError } from "../errors.js";

export function parseConfig(text: string, name: string): unknown {
  try {
    return parse(text, { customTags: (tags) => tags.map(keepingIds) });
  } catch (error) {
    if (!(error instanceof YAMLError)) throw error;
    throw new InputError(`${name} is not YAML: ${error.message.split("\n")[0].replace(/:$/, ".")}`);
  }
}

/** An ID such as 007, or one with more digits than a number holds, stays text. */
function keepingIds<Tag>(tag: Tag): Tag {
  const { test } = tag as { test?: RegExp };
  return test?.test("7") ? { ...tag, test: new RegExp(`(?!^0\\d|^\\d{16})${test.source}`) } : tag;
}
