// Numbers, times and names as people read them.

import type { ModelKind } from "../generated/graphql";

export const kindNames: Record<ModelKind, string> = {
  GENERATIVE: "Generative",
  NOVA_BERT: "NOVA-BERT",
  DIFFREC: "DiffRec",
  GPT4REC: "GPT4Rec",
  IMPORTED: "Imported",
};

export function figure(value: number, mostDigits = 0): string {
  return value.toLocaleString("en", { maximumFractionDigits: mostDigits });
}

/** In the shop's own currency, which Espalier does not know. */
export function money(value: number): string {
  return value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

/** The viewer's midnight on a day such as 2024-01-31, so that a chart names that same day. */
export function dayTime(day: string): number {
  return Date.parse(`${day}T00:00`);
}

export function some(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share: number, mostDigits = 1): string {
  return `${figure(100 * share, mostDigits)}%`;
}

export function moment(time: string | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function valueText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
