// Which kind of list an explainItem asks about.

import { InputError } from "../errors.js";
import { type KindArguments, misfitAmong } from "../lists/kind-arguments.js";
import type { ListKindName } from "../lists/kinds.js";
import type { ListKind } from "./generated/schema.js";

const kinds: Record<ListKind, ListKindName> = {
  RECOMMENDATIONS: "forYou",
  SIMILAR: "similar",
  BOUGHT_TOGETHER: "boughtTogether",
  BUY_AGAIN: "buyAgain",
  POPULAR: "popular",
  RANK: "rank",
  SEARCH: "search",
};

export function explainedKind(
  given: ListKind | null | undefined,
  args: KindArguments,
): ListKindName {
  const list = given ?? (args.similarTo == null ? "RECOMMENDATIONS" : "SIMILAR");
  const misfit = misfitAmong(kinds[list], args);
  if (!misfit) return kinds[list];
  throw new InputError(
    misfit.isMissing
      ? `The list ${list} needs ${misfit.name}.`
      : `The list ${list} takes no ${misfit.name}. Leave it out, or name another list.`,
  );
}
