import { expect, test } from "vitest";
import { Constraints } from "../../src/constraints/constraints.js";
import { defaultLimits } from "../../src/limits.js";

test("the selection of a rule that one request used goes, and that of a reused rule stays", () => {
  let nowMs = 0;
  const constraints = new Constraints(defaultLimits, () => nowMs++);
  const request = (id) => {
    const filter = constraints.bind({ rule: `id = "${id}"`, isEnforced: false });
    constraints.selection(filter);
    return constraints.selection(filter);
  };
  const [once, , reused] = ["once", "reused", "reused"].map(request);
  for (let other = 0; other < 1024; other++) request(other);
  expect(request("reused")).toBe(reused);
  expect(request("once")).not.toBe(once);
});
