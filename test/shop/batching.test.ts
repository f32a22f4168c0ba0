import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { batchLoader } from "../../src/shop/batching.js";

/** Each batch stays under way until the test ends it. */
function loaderWith() {
  const [sent, ends] = [[], []];
  const loader = batchLoader((keys) => {
    sent.push(keys.join(""));
    return new Promise((resolve, reject) =>
      ends.push((error) => (error ? reject(error) : resolve(keys.map((key) => key.toUpperCase())))),
    );
  });
  const load = (keys) => [...keys].map((key) => loader.load(key).catch(({ message }) => message));
  async function sentSoon() {
    for (const _ of [1, 2]) await setImmediate();
    return sent;
  }
  return { load, ends, sentSoon };
}

test("keys that come while the lane is busy go as one batch", async () => {
  const { load, ends, sentSoon } = loaderWith();
  load("ab");
  expect(await sentSoon()).toEqual(["ab"]);
  load("c");
  await sentSoon();
  load("de");
  expect(await sentSoon()).toEqual(["ab"]);
  ends[0]();
  expect(await sentSoon()).toEqual(["ab", "cde"]);
});

test("keys from separate callbacks of one turn go as one batch", async () => {
  const { load, sentSoon } = loaderWith();
  await Promise.all([..."abc"].map((key) => setImmediate().then(() => void load(key))));
  expect(await sentSoon()).toEqual(["abc"]);
});

test("a batch that fails frees its lane, and fails only its own keys", async () => {
  const { load, ends, sentSoon } = loaderWith();
  const answers = load("ab");
  await sentSoon();
  answers.push(...load("c"));
  ends[0](new Error("!"));
  expect(await sentSoon()).toEqual(["ab", "c"]);
  ends[1]();
  expect(await Promise.all(answers)).toEqual(["!", "!", "C"]);
});
