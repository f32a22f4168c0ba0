import fc from "fast-check";
import { expect, test } from "vitest";
import { NumberLists } from "../../src/search/number-lists.js";

test("after any writes, the lists agree with plain arrays", () => {
  const write = fc.record({
    list: fc.nat(90),
    kind: fc.constantFrom("set", "push", "remove"),
    // Some lists outgrow the shared pages, and together they fill more than one.
    count: fc.constantFrom(0, 1, 2, 9, 1000, 1100),
  });
  const agrees = fc.property(fc.array(write, { maxLength: 300, size: "max" }), (writes) => {
    const [lists, plain] = [new NumberLists(), Array.from({ length: 92 }, () => [])];
    let next = 0;
    for (const { list, kind, count } of writes) {
      const fresh = Array.from({ length: count }, () => next++);
      if (kind === "set") lists.set(list, fresh);
      if (kind === "push") for (const number of fresh) lists.push(list, number);
      if (kind === "remove")
        for (const gone of plain[list].splice(0, count)) lists.remove(list, gone);
      else plain[list] = [...(kind === "push" ? plain[list] : []), ...fresh];
    }
    expect(plain.map((_, list) => lists.get(list).toSorted().join())).toEqual(plain.map(String));
  });
  fc.assert(agrees, { seed: 7, numRuns: 30 });
});
