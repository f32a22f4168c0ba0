import fc from "fast-check";
import { expect, test } from "vitest";
import { Bitmap } from "../../src/engine/bitmap.js";
import { Bm25 } from "../../src/search/bm25.js";
import { findMatches } from "../../src/search/matches.js";
import { WordIndex } from "../../src/search/word-index.js";

const titles = [
  "Red lantern",
  "White lanterns",
  "Red umbrella",
  "Christmas candle",
  "Bread knife",
  "Glass plate",
  "Place mat",
  "Night light",
  "Garden lighting",
  "Set of 3 boxes",
  "Cable AB1234",
  "Café crème",
  "赤い提灯",
];
const index = new WordIndex();
for (const [at, title] of titles.entries()) index.put(at, title, at === 1 ? ["red trim"] : []);

function tiersOf({ vocabulary }, text, eligible) {
  const { tiers } = findMatches(vocabulary, text, { eligible, itemsOf: (documents) => documents });
  return tiers.map((tier) => tier.array()).filter(({ length }) => length > 0);
}

test.each([
  ["lanterns", [["Red lantern", "White lanterns"]]],
  ["lanterms", [["Red lantern", "White lanterns"]]],
  ["knives", [["Bread knife"]]],
  ["the box", [["Set of 3 boxes"]]],
  ["umbrel", [["Red umbrella"]]],
  ["chrismas", [["Christmas candle"]]],
  ["krismas", []],
  ["chrustmos", [["Christmas candle"]]],
  ["cnadle", [["Christmas candle"]]],
  ["handle", []],
  ["imbrella", [["Red umbrella"]]],
  ["plate", [["Glass plate"]]],
  ["light", [["Night light"], ["Garden lighting"]]],
  ["red lantern", [["Red lantern"], ["White lanterns"]]],
  ["purple umbrella", [["Red umbrella"]]],
  ["purple flying umbrella", []],
  ["xyzzy of plugh", []],
  ["ab1234", [["Cable AB1234"]]],
  ["ab1235", []],
  ["CAFE", [["Café crème"]]],
  ["提灯", [["赤い提灯"]]],
  ["constructor", []],
  ["?!", []],
  ["", []],
])('"%s" matches %j', (text, expected) => {
  const tiers = tiersOf(index, text, new Bitmap(titles.keys()));
  expect(tiers.map((tier) => tier.map((at) => titles[at]))).toEqual(expected);
});

test("a word that has left the index is neither found nor a correction, until it returns", () => {
  const live = new WordIndex();
  const found = () =>
    ["lantern", "lanterm", "lant"].map((text) => tiersOf(live, text, new Bitmap([0])));
  for (const [title, tiers] of [
    ["Lantern", [[0]]],
    ["Candle", []],
    ["Lantern", [[0]]],
  ]) {
    live.put(0, title, []);
    expect(found()).toEqual([tiers, tiers, tiers]);
  }
});

test("fewer words are enough where no eligible item has them all", () => {
  expect(tiersOf(index, "red umbrella", new Bitmap([0, 2]))).toEqual([[2]]);
  expect(tiersOf(index, "red umbrella", new Bitmap([0]))).toEqual([[0, 2], [1]]);
});

test("after any writes, the index agrees with a plain scan, and its titles score as in Bm25", () => {
  const words = ["oak", "elm", "fir", "yew"];
  const write = fc.record({
    // Runs of documents, so that some words outgrow their lists.
    from: fc.nat(400),
    count: fc.constantFrom(1, 3, 300),
    title: fc.subarray(words),
    other: fc.subarray(words),
  });
  const agrees = fc.property(fc.array(write), fc.constantFrom(...words), (writes, word) => {
    const [live, bm25, plain] = [new WordIndex(), new Bm25(), []];
    for (const { from, count, title, other } of writes) {
      for (let at = from; at < from + count; at++) {
        live.put(at, title.join(" "), other);
        bm25.put(at, title.join(" "));
        plain[at] = title.includes(word) ? "title" : other.includes(word) && "other";
      }
    }
    const expected = ["title", "other"]
      .map((place) => [...plain.keys()].filter((at) => plain[at] === place))
      .filter(({ length }) => length > 0);
    expect(tiersOf(live, word, new Bitmap(plain.keys()))).toEqual(expected);
    const scores = ({ touched, values }) => new Map(Array.from(touched, (at) => [at, values[at]]));
    expect(scores(live.scoreTitles(word))).toEqual(scores(bm25.search(word)));
  });
  fc.assert(agrees, { seed: 7, numRuns: 40 });
});
