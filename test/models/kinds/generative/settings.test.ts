import { expect, test } from "vitest";
import { InputError } from "../../../../src/errors.js";
import {
  parseGenerativeSettings,
  resolveSettings,
} from "../../../../src/models/kinds/generative/settings.js";

test("settings may be numbers or text", () => {
  expect(parseGenerativeSettings({ seed: "7", dropout: "0.25", epochs: 3 })).toMatchObject({
    seed: 7,
    dropout: 0.25,
    epochs: 3,
  });
});

test.each([
  [{ epoch: 3 }, 'The model has no setting "epoch". Did you mean "epochs"?'],
  [{ epochs: "many" }, 'The setting "epochs" must be a whole number from 1 to 10000, not "many".'],
  [{ dropout: "" }, 'The setting "dropout" must be a number from 0 to 0.9, not "".'],
  [{ dropout: 1 }, 'The setting "dropout" must be a number from 0 to 0.9, not 1.'],
  [{ width: 50, heads: 4 }, 'The setting "width" (50) must be a multiple of "heads" (4).'],
])("%j is refused", (input, message) => {
  expect(() => parseGenerativeSettings(input)).toThrow(new InputError(message));
});

test("missing settings follow the size of the data, and given ones stay", () => {
  const [tiny, large] = [20, 5_000_000].map((size) =>
    resolveSettings(parseGenerativeSettings({}), size, size),
  );
  expect(tiny.epochs).toBeGreaterThan(large.epochs);
  expect(tiny.width).toBeLessThan(large.width);
  expect([tiny.codebookSize, large.codebookSize]).toEqual([16, 256]);
  expect([tiny.firstCodebookSize, large.firstCodebookSize]).toEqual([16, 4_096]);
  const even = resolveSettings(parseGenerativeSettings({ codebookSize: 64 }), 12_000, 1);
  expect(even.firstCodebookSize).toBe(64);
  const given = resolveSettings(parseGenerativeSettings({ epochs: 2, heads: 3 }), 20, 20);
  expect([given.epochs, given.width % 3]).toEqual([2, 0]);
});
