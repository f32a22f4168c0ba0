// Offers attributes, their common values, sets and keywords, by what stands before the cursor.

import type { ApolloClient } from "@apollo/client";
import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  type CompletionSource,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { graphql } from "../generated";
import { figure } from "../ui/format";
import { keywords } from "./language";
import { literal, nameInRule } from "./writing";

const attributesQuery = graphql(`
  query AttributeNames($search: String!) {
    attributes(search: $search, first: 12) { nodes { name types } }
  }
`);
const valuesQuery = graphql(`
  query AttributeValues($search: String!) {
    attributes(search: $search, first: 5) { nodes { name commonValues(first: 20) { value count } } }
  }
`);
const setsQuery = graphql(`
  query SetIds($search: String!) {
    constraintSets(search: $search, first: 12) { nodes { id description } }
  }
`);

const inSet = /\bSET\s*\(\s*('[^']*)?$/i;
const inValue =
  /([\p{L}\p{N}_]+|`[^`]+`)\s*(?:!?=|<>|(?:NOT\s+)?\bIN\s*\((?:\s*'[^']*'\s*,)*)\s*('[^']*)?$/iu;
const inWord = /[\p{L}\p{N}_]*$/u;
const fields = ["id", "title", "description", "createdAt"];

const fixed: Completion[] = [
  ...keywords.filter((word) => word !== "SET").map((label) => ({ label, boost: -1 })),
  ...fields.map((label) => ({ label, detail: "field" })),
  snippetCompletion("SET('#{}')", { label: "SET", detail: "members of a set", boost: -1 }),
];

export function completeRules(client: ApolloClient): CompletionSource {
  // Without suggestions the editor still works, and the preview beside it names the failure.
  return (context) => complete(client, context).catch(() => null);
}

async function complete(
  client: ApolloClient,
  { state, pos, explicit }: CompletionContext,
): Promise<CompletionResult | null> {
  const before = state.sliceDoc(0, pos);
  const replacing = (typed = "", options: Completion[]): CompletionResult => ({
    from: pos - typed.length,
    to: typed && state.sliceDoc(pos, pos + 1) === "'" ? pos + 1 : pos,
    filter: false,
    options: options.filter(({ label }) =>
      label.toLowerCase().includes(typed.slice(1).toLowerCase()),
    ),
  });

  const set = inSet.exec(before);
  if (set) {
    const { data } = await client.query({
      query: setsQuery,
      variables: { search: set[1]?.slice(1) ?? "" },
    });
    const sets = data?.constraintSets.nodes ?? [];
    return replacing(
      set[1],
      sets.map(({ id, description }) => ({ label: literal(id), detail: description ?? undefined })),
    );
  }
  const value = inValue.exec(before);
  if (value) {
    const search = value[1].replaceAll("`", "");
    const { data } = await client.query({ query: valuesQuery, variables: { search } });
    const values = data?.attributes.nodes.find(({ name }) => name === search)?.commonValues ?? [];
    return replacing(
      value[2],
      values.map(({ value, count }) => ({ label: literal(value), detail: figure(count) })),
    );
  }
  const [word] = inWord.exec(before) as RegExpExecArray;
  const isInText = before.split("'").length % 2 === 0;
  if (isInText || /^\d/.test(word) || (!word && !explicit)) return null;
  const { data } = await client.query({ query: attributesQuery, variables: { search: word } });
  const attributes = (data?.attributes.nodes ?? []).map(({ name, types }) => ({
    label: name,
    apply: nameInRule(name),
    detail: types.join(", ").toLowerCase(),
  }));
  return { from: pos - word.length, options: [...attributes, ...fixed] };
}
