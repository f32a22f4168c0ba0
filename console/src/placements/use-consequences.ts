// What saving a placement would do to its experiment, asked before it is saved.

import { skipToken, useQuery } from "@apollo/client/react";
import { graphql } from "../generated";
import type { PlacementInput } from "../generated/graphql";
import { useSettled } from "../ui/use-settled";

export const consequencesQuery = graphql(`
  query PlacementConsequences($id: ID!, $input: PlacementInput, $version: Int) {
    preview: previewPlacement(id: $id, input: $input, version: $version) { endsExperiment warnings }
  }
`);

interface Consequences {
  endsExperiment: boolean;
  warnings: string[];
  /** False while the answer for the latest edit is on its way. */
  isKnown: boolean;
}

export function useConsequences(id: string | undefined, draft?: PlacementInput): Consequences {
  const text = draft ? JSON.stringify(draft) : "";
  const settled = useSettled(text);
  const { data, previousData, loading } = useQuery(
    consequencesQuery,
    id !== undefined && settled ? { variables: { id, input: JSON.parse(settled) } } : skipToken,
  );
  if (id === undefined || !draft) return { endsExperiment: false, warnings: [], isKnown: true };
  const preview = (loading ? previousData : data)?.preview;
  return {
    endsExperiment: preview?.endsExperiment ?? false,
    warnings: preview?.warnings ?? [],
    isKnown: settled === text && !loading,
  };
}
