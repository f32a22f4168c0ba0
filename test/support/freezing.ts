import { freeze, thaw } from "../../src/engine/freezer.js";

export function frozenAndThawed(whole, recipes) {
  const frozen = freeze(whole, recipes);
  return thaw(frozen.outline, recipes, async (arrays) => {
    for (const [at, array] of arrays.entries()) array.set(frozen.arrays[at]);
    return true;
  });
}
