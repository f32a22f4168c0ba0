// Reads a configuration's YAML, of which JSON is a part.

import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import { InputError } from "../../errors.js";

// In these fields `1.50`, `true` and `null` are names, and not what YAML would make of them.
const nameFields = new Set(["itemId", "constraintSet", "attribute", "name"]);
const nameListFields = new Set(["include", "exclude", "constraintSets", "privateAttributes"]);

export function parseConfig(text: string, name: string): unknown {
  const document = parseDocument(text, {
    stringKeys: true,
    customTags: (tags) => tags.map(keepingIds),
  });
  const [error] = document.errors;
  if (error)
    throw new InputError(`${name} is not YAML: ${error.message.split("\n")[0].replace(/:$/, ".")}`);
  keepNames(document.contents);
  return document.toJS();
}

/** `path` holds the keys that lead to the node. */
function keepNames(node: unknown, path: string[] = []): void {
  // The second key is the name of a set, a placement or an event type, and no field.
  const field = path.length === 2 ? "" : (path.at(-1) ?? "");
  if (field === "variables") return;
  if (isMap(node)) {
    for (const { key, value } of node.items) keepNames(value, [...path, String(key)]);
  } else if (isSeq(node)) {
    for (const element of node.items) {
      if (nameListFields.has(field)) asWritten(element);
      else keepNames(element, path);
    }
  } else if (nameFields.has(field)) asWritten(node);
}

function asWritten(node: unknown): void {
  if (isScalar(node) && node.type === "PLAIN" && node.source) node.value = node.source;
}

/** A value such as 007, or one with more digits than a number holds, stays text. */
function keepingIds<Tag>(tag: Tag): Tag {
  const { test } = tag as { test?: RegExp };
  return test?.test("7") ? { ...tag, test: new RegExp(`(?!^0\\d|^\\d{16})${test.source}`) } : tag;
}
