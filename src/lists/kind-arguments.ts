// The arguments that only some kinds of list take. A list's own field has just the right ones, so
// this is for the callers that name a kind: explainItem and the mailing command.

import type { ListKindName } from "./kinds.js";

const names = ["similarTo", "itemIds", "text", "by", "days", "recentItemIds"] as const;
export type KindArgument = (typeof names)[number];
export type KindArguments = Partial<Record<KindArgument, unknown>>;

const argumentsOf: Record<ListKindName, { needs?: KindArgument; takes?: KindArgument[] }> = {
  forYou: { takes: ["recentItemIds"] },
  similar: { needs: "similarTo", takes: ["recentItemIds"] },
  boughtTogether: { needs: "itemIds" },
  buyAgain: {},
  popular: { takes: ["by", "days"] },
  rank: { needs: "itemIds", takes: ["recentItemIds"] },
  search: { needs: "text", takes: ["recentItemIds"] },
};

/** An argument that the kind needs and lacks, or else one that it would ignore. */
export function misfitAmong(
  kind: ListKindName,
  given: KindArguments,
): { name: KindArgument; isMissing: boolean } | undefined {
  const { needs, takes = [] } = argumentsOf[kind];
  if (needs && given[needs] == null) return { name: needs, isMissing: true };
  const name = names.find((one) => given[one] != null && one !== needs && !takes.includes(one));
  return name && { name, isMissing: false };
}
