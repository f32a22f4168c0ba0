// Small drawings that stand in for product photos, so that the demo loads nothing from elsewhere.

import type { ItemInput } from "../store/inputs.js";

/** Strokes on a square of 24. */
const drawings: Record<string, string> = {
  Camping: "M4 18 12 6l8 12zM12 12v6",
  Kitchen: "M6 8h10v6a4 4 0 0 1-4 4h-2a4 4 0 0 1-4-4zM16 10h3v3h-3",
  Cycling: "M4 15a3 3 0 1 0 0-.1M14 15a3 3 0 1 0 0-.1M7 15l3-6h5l2 6M9 7h3",
  Garden: "M12 19v-7M12 13c-4 0-6-2-6-6 4 0 6 2 6 6M12 15c4 0 6-2 6-6-4 0-6 2-6 6",
  Music: "M10 16V7l8-2v9M6 16a2 2 0 1 0 0-.1M14 14a2 2 0 1 0 0-.1",
  Fitness: "M8 12h8M8 8v8M16 8v8M5 10v4M19 10v4",
};

const fills: Record<string, string> = {
  slate: "64748b",
  moss: "5f7f4a",
  rust: "b5552d",
  sand: "b39b6b",
  navy: "2b4270",
  ivory: "a8a293",
  plum: "7d4a78",
  ochre: "c58f22",
  black: "33373d",
};

export function withPicture(item: ItemInput): ItemInput {
  const attributes = item.attributes as { category: string; tags: string[] };
  // The last tag is the colour, but a supply has none.
  const fill = fills[attributes.tags[attributes.tags.length - 1]] ?? fills.sand;
  const svg = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'><path fill='%23${fill}' d='M0 0h24v24H0'/><path fill='none' stroke='%23fff' stroke-width='1.2' stroke-linecap='round' stroke-linejoin='round' d='${drawings[attributes.category]}'/></svg>`;
  return { ...item, attributes: { ...attributes, image: `data:image/svg+xml,${svg}` } };
}
