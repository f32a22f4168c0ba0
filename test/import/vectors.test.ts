import { expect, test } from "vitest";
import { readVector } from "../../src/import/cells.js";

test.each([
  "[0.5, -1e-2, 3]",
  "[ 0.5  -1.0e-02\n 3. ]",
  "0.5|-0.01|3",
  ".5;-.01;3",
  "{0.5,-0.01,3}",
])("%j is a vector", (text) => {
  expect(readVector(text, "embedding")).toEqual([0.5, -0.01, 3]);
});

test.each(["0,5; 0,25", "0,5 0,25", "[0.1 0.2 ... 0.9]", "yes", "[]"])(
  "%j is refused, and never misread",
  (text) => {
    expect(() => readVector(text, "embedding")).toThrow(
      expect.objectContaining({
        message: expect.stringMatching(/^embedding: .* is not a vector\./),
      }),
    );
  },
);
