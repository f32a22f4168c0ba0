// The catalog's attributes, for fields that name one or give one a value.

import { skipToken, useQuery } from "@apollo/client/react";
import { graphql } from "../generated";
import type { KnownAttributesQuery } from "../generated/graphql";

export type Attribute = KnownAttributesQuery["attributes"]["nodes"][number];

export const attributesQuery = graphql(`
  query KnownAttributes($search: String) { attributes(search: $search, first: 200) { nodes { name types keys(first: 1) } } }
`);
const valuesQuery = graphql(`
  query CommonValues($search: String!) {
    attributes(search: $search, first: 5) { nodes { name commonValues(first: 100) { value } } }
  }
`);

export function useAttributes(): Attribute[] {
  return useQuery(attributesQuery).data?.attributes.nodes ?? [];
}

export function useCommonValues(name: string): string[] {
  const { data } = useQuery(valuesQuery, name ? { variables: { search: name } } : skipToken);
  const attribute = data?.attributes.nodes.find((one) => one.name === name);
  return attribute?.commonValues.map(({ value }) => String(value)) ?? [];
}
