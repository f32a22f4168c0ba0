// What a picker offers for some text. A shop has too many of everything to list.

import { graphql } from "../generated";
import type { ChoicesQuery, ChoicesQueryVariables } from "../generated/graphql";

export interface Choice {
  id: string;
  title?: string | null;
}

export type Sort = "item" | "user" | "set";

export const choicesQuery = graphql(`
  query Choices($search: String!, $id: ID!, $item: Boolean!, $user: Boolean!, $set: Boolean!) {
    item(id: $id) @include(if: $item) { id title }
    items(search: $search, prefix: true, first: 8) @include(if: $item) { nodes { id title } }
    users(search: $search, first: 8) @include(if: $user) { nodes { id } }
    constraintSet(id: $id) @include(if: $set) { id }
    constraintSets(search: $search, first: 8) @include(if: $set) { nodes { id } }
  }
`);

export const advice: Record<Sort, { placeholder: string; none: string }> = {
  item: { placeholder: "Its title or its ID", none: "No item matches." },
  user: { placeholder: "The start of their ID", none: "No user's ID starts like that." },
  set: { placeholder: "A part of its ID", none: "No set matches. Make one under Constraint sets." },
};

export function askingFor(sort: Sort, search: string): ChoicesQueryVariables {
  return { search, id: search, item: sort === "item", user: sort === "user", set: sort === "set" };
}

/** One whose ID is the text comes first. */
export function choicesIn(data?: ChoicesQuery): Choice[] {
  const exact = data?.item ?? data?.constraintSet;
  const listed = (data?.items ?? data?.users ?? data?.constraintSets)?.nodes ?? [];
  return exact ? [exact, ...listed.filter(({ id }) => id !== exact.id)] : listed;
}

/** The one that has this ID, or that alone has this title. */
export function choiceNamed(text: string, choices: Choice[]): Choice | undefined {
  const titled = choices.filter(({ title }) => title?.toLowerCase() === text.toLowerCase());
  return choices.find(({ id }) => id === text) ?? (titled.length === 1 ? titled[0] : undefined);
}
