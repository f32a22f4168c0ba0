// The titles of items that are known only by their IDs.

import { skipToken, useQuery } from "@apollo/client/react";
import { graphql } from "../generated";

const titlesQuery = graphql(`
  query Titles($ids: [ID!]!) { itemsById(ids: $ids) { id title parent { title } } }
`);

const mostTitles = 200;

/** Gives the ID itself until the title is known, and where there is none. */
export function useTitles(ids: readonly string[]): (id: string) => string {
  const wanted = [...new Set(ids)].filter(Boolean).slice(0, mostTitles);
  const query = useQuery(
    titlesQuery,
    wanted.length > 0 ? { variables: { ids: wanted } } : skipToken,
  );
  const items = (query.data ?? query.previousData)?.itemsById ?? [];
  return (id) => {
    const item = items.find((one) => one?.id === id);
    return item?.title || (item?.parent?.title ? `${item.parent.title} (${id})` : id);
  };
}
