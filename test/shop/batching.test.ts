import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { batchLoader } from "../../src/shop/batching.js";

/** Each batch stays under way until the test ends it. */
function loaderWith(pace) {
  const [sent, ends] = [[], []];
  const loader = batchLoader((keys) => {
    sent.push(keys.join(""));
    return new Promise((resolve, reject) =>
      ends.push((error) => (error ? reject(error) : resolve(keys.map((key) => key.toUpperCase())))),
    );
  }, pace);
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

test("full batches leave in order as lanes come free, also after a failure", async () => {
  const { load, ends, sentSoon } = loaderWith({ lanes: 2, mostKeys: 2 });
  const answers = load("abcdefg");
  expect(await sentSoon()).toEqual(["ab", "cd"]);
  ends[1](new Error("!"));
  expect(await sentSoon()).toEqual(["ab", "cd", "ef"]);
  answers.push(...load("h"));
  for (const at of [0, 2]) ends[at]();
  expect(await sentSoon()).toEqual(["ab", "cd", "ef", "gh"]);
  ends[3]();
  expect((await Promise.all(answers)).join("")).toBe("AB!!EFGH");
});
