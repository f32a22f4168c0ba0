// Reads a product feed in RSS or Atom as records, without holding the file.

import { SaxesParser } from "saxes";
import { InputError } from "../../errors.js";
import type { Limits } from "../../limits.js";
import type { Numbered, RecordFile } from "./records.js";
import { pastRowLimit, type TextFile } from "./text.js";

interface Element {
  name: string;
  text: string;
  children: Element[];
}

export function feedRecords({ name, sizeBytes, pieces }: TextFile, limits: Limits): RecordFile {
  async function* records(onProgress?: (doneBytes: number) => void): AsyncGenerator<Numbered[]> {
    const parser = new SaxesParser();
    const ready: Numbered[] = [];
    /** From the item that is being read down to the element that is. */
    const open: Element[] = [];
    let [line, endPosition, count, hasBegun] = [1, 0, 0, false];
    parser.on("opentag", (tag) => {
      if (open.length === 0 && !/^(item|entry)$/.test(tag.name)) return;
      if (open.length === 0) line = parser.line;
      const element = { name: tag.name, text: tag.attributes.href ?? "", children: [] };
      open.at(-1)?.children.push(element);
      open.push(element);
    });
    for (const event of ["text", "cdata"] as const) {
      parser.on(event, (text) => {
        if (open.length > 0) open[open.length - 1].text += text;
      });
    }
    parser.on("closetag", () => {
      const element = open.pop();
      if (open.length === 0) endPosition = parser.position;
      if (element && open.length === 0) count += ready.push({ line, value: recordOf(element) });
    });
    parser.on("error", ({ message }) => {
      throw new InputError(
        `${name}:${parser.line}: This is not XML (${message.replace(/^[\d:]+ |\.$/g, "")}). If it was cut short, export it again.`,
      );
    });
    for await (const piece of pieces(onProgress)) {
      // Shop software often prints empty lines before the declaration, which XML forbids.
      const text: string = hasBegun ? piece : piece.trimStart();
      hasBegun ||= text !== "";
      parser.write(text);
      if (parser.position - endPosition > limits.itemBytes + piece.length)
        throw pastRowLimit(name, line, limits);
      yield ready.splice(0);
    }
    parser.close();
    if (count === 0)
      throw new InputError(
        `${name} has no <item> or <entry>. It must be a product feed in RSS or Atom.`,
      );
  }
  return { name, sizeBytes, records };
}

/** An element with a prefix, such as g:title, outranks RSS's own. One that repeats is a list. */
function recordOf({ children }: Element): Record<string, string | string[]> {
  const fields = new Map<string, Element[]>();
  for (const child of children) {
    const name = child.name.replace(/^.*:/, "");
    const earlier = fields.get(name);
    if (earlier?.[0].name === child.name) earlier.push(child);
    else if (!earlier || name !== child.name) fields.set(name, [child]);
  }
  return Object.fromEntries(
    Array.from(fields, ([name, all]) => [name, all.length > 1 ? all.map(textOf) : textOf(all[0])]),
  );
}

/** The parts of g:shipping and its like are joined as a feed in text has them. */
function textOf({ text, children }: Element): string {
  return children.length > 0 ? children.map(textOf).join(":") : text.trim();
}
