// A set's definition as the form holds it, and in words.

import type { ReactNode } from "react";
import { some } from "../ui/format";
import { useTitles } from "../ui/use-titles";
import type { Part } from "../versions/parts";

export interface Definition {
  /** Only while it is new. */
  id?: string;
  description?: string | null;
  rule?: string | null;
  enforced?: boolean;
}

export function tidy({ description, rule, enforced = false }: Definition): Definition {
  return {
    description: description?.trim() ? description : undefined,
    rule: rule?.trim() ? rule : undefined,
    enforced,
  };
}

/** Every part is named, since the server keeps those that are not. */
export function inputOf(definition: Definition): Definition {
  const { description = null, rule = null, enforced } = tidy(definition);
  return { description, rule, enforced };
}

export const parts: Part[] = [
  { label: "Rule", path: "rule", show: (rule: string) => <code>{rule}</code> },
  { label: "Description", path: "description", show: String },
  { label: "Enforced", path: "enforced", show: (isOn: boolean) => (isOn ? "Yes" : "No") },
];

const mostNamed = 20;

export function Titles({ ids }: { ids: string[] }): ReactNode {
  const named = ids.slice(0, mostNamed);
  const titleOf = useTitles(named);
  const rest = ids.length - named.length;
  return `${named.map(titleOf).join("; ")}${rest > 0 ? `; and ${some(rest, "more item")}` : ""}`;
}
