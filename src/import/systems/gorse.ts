// Gorse's export of feedback. Its items and users need no reader of their own.

import type { ShopSystem } from "./system.js";

export const gorseFeedback: ShopSystem = {
  name: "Gorse's feedback",
  kind: "events",
  signs: ["feedbacktype", "userid", "itemid"],
  // Its Value is a count or a rating, and never money.
  fields: { type: "feedbacktype", value: "" },
};
