// The items that most often came after those of the history, in all the events that the model was
// trained on. A network generalizes and counts remember, so they miss different items.

import type { Source } from "../search.js";

const count = 36;

export const transitions: Source = {
  name: "the training's counts",
  shownAs: "COUNTS",
  find({ trained, signals }, { isOpen }) {
    if (!trained || !signals) return undefined;
    const { afterAll, facts } = trained.profile.turnTo(trained.subject);
    const { itemNumbers } = facts.tables;
    return {
      items: afterAll.best(count, (row) => isOpen(itemNumbers[row])).map((row) => itemNumbers[row]),
    };
  },
};
