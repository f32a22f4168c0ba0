// What "Try it" asks for. It outlives the page, so that you can edit a set and come back.

import { useState } from "react";
import type { DraftInput, ItemFilter } from "../generated/graphql";
import type { Choice } from "../ui/pickers";

export interface Trial {
  /** Missing until one is chosen, and null for a visitor. */
  userId?: string | null;
  recentItems: Choice[];
  /** Missing until one is chosen, and empty for none. */
  placement?: string;
  sets: string[];
  rule: string;
  /** JSON. */
  variables: string;
  /** An ID for each column. An empty one is the active model. */
  models: string[];
}

export interface ListRequest {
  userId?: string | null;
  recentItemIds: string[];
  placement?: string;
  where: ItemFilter;
  draft?: DraftInput;
}

let last: Trial = {
  recentItems: [],
  sets: [],
  rule: "",
  variables: "",
  models: [""],
};

export function useTrial(): [Trial, (change: Partial<Trial>) => void] {
  const [trial, setTrial] = useState(last);
  return [
    trial,
    (change): void => {
      last = { ...last, ...change };
      setTrial(last);
    },
  ];
}

export function presetTrial(change: Partial<Trial>): void {
  last = { ...last, ...change };
}
