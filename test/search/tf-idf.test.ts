import { expect, test } from "vitest";
import { createTfIdf, fitVocabulary } from "../../src/search/tf-idf.js";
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

test("a row has length 1, weighs rare and repeated terms more, and skips unknown ones", () => {
  const vocabulary = fitVocabulary([["tea", "green"], ["tea", "tea"], ["tea"]]);
  expect(vocabulary.terms).toEqual(["tea", "green"]);
  const matrix = createTfIdf(vocabulary)([["cup"], ["green", "tea", "cup", "green"]]);
  expect([...matrix.offsets]).toEqual([0, 0, 2]);
  expect([...matrix.columns]).toEqual([1, 0]);
  const green = (1 + Math.log(2)) * (1 + Math.log(4 / 2));
  const expected = [green, 1].map((weight) => expect.closeTo(weight / Math.hypot(green, 1), 5));
  expect([...matrix.values]).toEqual(expected);
});

test("a large vocabulary keeps every shared term, but not every term of one document", () => {
  const documents = Array.from({ length: 6_000 }, (_, at) => [`own${at}`, `pair${at >> 1}`]);
  const { terms } = fitVocabulary(documents);
  expect(terms).toEqual(Array.from({ length: 3_000 }, (_, at) => `pair${at}`));
});
