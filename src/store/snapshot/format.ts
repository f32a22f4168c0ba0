// The layout of an export: a manifest, and each table's rows as gzipped JSON Lines.

import { z } from "zod";

export const exportFormat = 4;
export const manifestName = "espalier.json";

// The exported tables, each with the order of its rows. A table comes after those that it refers to.
// Logs, checkpoints, jobs, processes and traffic are left out, since they hold nothing that a shop put there.
export const tables = {
  Item: "number",
  ItemVector: "number",
  HeldType: "name, keyed, type",
  Block: '"itemId"',
  User: "id",
  Event: "number",
  ConstraintSet: "id",
  SetRevision: '"setId", version',
  SetEntry: "number",
  Model: "id",
  ModelChunk: '"modelId", position',
  TrainingSchedule: "id",
  EventType: "name",
  OtherEventType: "name",
  Erasure: '"userHash"',
  ErasedEvent: "hash",
  MergedUser: '"userId", "guestId"',
  ApiKey: "id",
  PrivateAttribute: "name",
  Placement: "id",
  PlacementRevision: '"placementId", version',
  Phase: "id",
  PlacementRequest: "id",
  Unbooked: "number",
  Credit: "number",
  Earning: 'scope, "table", day, key',
  Participant: '"userId", "phaseId"',
  ArmSum: '"phaseId", arm, day, band',
  Ledger: "id",
  Store: "id",
};

export const manifestShape = z.object({
  format: z.int(),
  createdAt: z.string(),
  /** The checksum is of the file's text, not of its compressed bytes. */
  tables: z.record(z.string(), z.object({ rows: z.int(), sha256: z.string() })),
});
export type Manifest = z.infer<typeof manifestShape>;

export type OnRows = (progress: { stage: string; done: number; total: number }) => void;

export function fileOf(table: string): string {
  return `${table}.jsonl.gz`;
}
