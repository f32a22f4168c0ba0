import { expect, test } from "vitest";
import { attributeColumnsOf, createTfIdf, fitVocabulary } from "../../src/search/tf-idf.js";
import { wordsOf } from "../../src/search/words.js";

test.each([
  ["Crème BRÛLÉE, 2-pack!", ["creme", "brulee", "2", "pack"]],
  ["ＵＳＢ充电器", ["usb", "充电", "电器"]],
  ["コーヒー、茶", ["コー", "ーヒ", "ヒー", "茶"]],
  ["हिन्दी 커피 Чай", ["हिन्दी", "커피", "чаи"]],
  [" -- ", []],
])("the words of %j are %j", (text, words) => {
  expect(wordsOf(text)).toEqual(words);
});

test("a row has length 1, weighs rare and repeated terms more, and without buckets skips unknown ones", () => {
  const vocabulary = fitVocabulary([["tea", "green"], ["tea", "tea"], ["tea"]]);
  expect(vocabulary.terms).toEqual(["tea", "green"]);
  const matrix = createTfIdf({ ...vocabulary, idf: vocabulary.idf.slice(0, 2) })([
    ["cup"],
    ["green", "tea", "cup", "green"],
  ]);
  expect([...matrix.offsets]).toEqual([0, 0, 2]);
  expect([...matrix.columns]).toEqual([1, 0]);
  const green = (1 + Math.log(2)) * (1 + Math.log(4 / 2));
  const expected = [green, 1].map((weight) => expect.closeTo(weight / Math.hypot(green, 1), 5));
  expect([...matrix.values]).toEqual(expected);
});

test("an unknown term has a column of its own, and those of the known words in it", () => {
  const vocabulary = fitVocabulary([["boot", "rain", "coat"]]);
  const columnsOf = (term) =>
    Array.from(createTfIdf(vocabulary)([[term]]).columns, (at) => vocabulary.terms[at] ?? at);
  const own = expect.any(Number);
  expect(["boots", "raincoat", "zebra", "brand=boot"].map(columnsOf)).toEqual([
    [own, "boot"],
    [own, "rain", "coat"],
    [own],
    [own],
  ]);
  expect(columnsOf("zebra")).not.toEqual(columnsOf("zebras"));
  const isAttribute = attributeColumnsOf(vocabulary);
  expect(["zebra", "brand=boot"].map((term) => isAttribute[columnsOf(term)[0]])).toEqual([0, 1]);
});

test("a large vocabulary keeps every shared term, but not every term of one document", () => {
  const documents = Array.from({ length: 6_000 }, (_, at) => [`own${at}`, `pair${at >> 1}`]);
  const { terms } = fitVocabulary(documents);
  expect(terms).toEqual(Array.from({ length: 3_000 }, (_, at) => `pair${at}`));
});
