// Changes to items. None of them brings back an item that has been deleted meanwhile.

import { type Change, useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { ChangeItemsMutationVariables } from "../generated/graphql";

const changing = graphql(`
  mutation ChangeItems($items: [ItemInput!]!) {
    result: upsertItems(items: $items, atomic: true, only: EXISTING) { userErrors { message } }
  }
`);

export function useItemChange(): Change<unknown, ChangeItemsMutationVariables> {
  return useChange(changing);
}
