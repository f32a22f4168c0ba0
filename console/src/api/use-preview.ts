// Asks what saving a draft would do: at each pause in typing, and at once when it is to be saved.

import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { skipToken, useApolloClient, useQuery } from "@apollo/client/react";
import { useState } from "react";
import type { Query } from "../ui/states";
import { useSettled } from "../ui/use-settled";

export interface Preview<Data> {
  query: Query<Data>;
  /** The latest answer. While someone types, it is about what they had typed before. */
  data?: Data;
  warnings: string[];
  /** True after a save was held back, until the next one or the next edit. */
  isHolding: boolean;
  /** False if the draft as it is now has a warning that is not on the screen yet. It is then shown. */
  confirm(): Promise<boolean>;
}

/** With no variables there is nothing to ask about. */
export function usePreview<Data, Variables extends OperationVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: Variables | undefined,
  warningsOf: (data: Data) => string[],
): Preview<Data> {
  const client = useApolloClient();
  const loose = document as TypedDocumentNode<Data>;
  const text = variables ? JSON.stringify(variables) : "";
  const settled = useSettled(text);
  const query = useQuery(loose, settled ? { variables: JSON.parse(settled) } : skipToken);
  const [held, setHeld] = useState<{ text: string; warnings: string[] }>();
  const data = (text ? (query.loading ? query.previousData : query.data) : undefined) as
    | Data
    | undefined;
  const isHolding = held?.text === text;
  const warnings = isHolding ? held.warnings : data ? warningsOf(data) : [];

  async function confirm(): Promise<boolean> {
    if (!variables) return true;
    // If it cannot be asked, the save itself says why.
    const fresh = await client.query({ query: loose, variables }).catch(() => undefined);
    const found = fresh?.data ? warningsOf(fresh.data as Data) : [];
    const areKnown = found.every((warning) => warnings.includes(warning));
    // A new warning may stem from a colleague's save, which is then what to show.
    if (!areKnown) await Promise.allSettled(client.refetchQueries({ include: "active" }).results);
    setHeld(areKnown ? undefined : { text, warnings: found });
    return areKnown;
  }
  return { query: query as Query<Data>, data, warnings, isHolding, confirm };
}
