// The phases of a placement: the stretches in which its arms stayed the same.

import type { Transaction } from "../database/database.js";
import type { Phase as PhaseRow } from "../generated/client.js";
import { openArms, type Share } from "./arms.js";
import type { Definition } from "./placement-definition.js";

export type Phase = Omit<PhaseRow, "arms"> & { arms: Share[] };

export function isExperiment({ arms }: Pick<Phase, "arms">): boolean {
  return arms.length > 1;
}

/** Oldest first. */
export async function listPhases(tx: Transaction, placementId: string): Promise<Phase[]> {
  return (await tx.phase.findMany({ where: { placementId }, orderBy: { id: "asc" } })) as Phase[];
}

export async function endPhase(
  tx: Transaction,
  placementId: string,
  endedAt: Date,
  kept?: string,
): Promise<void> {
  await tx.phase.updateMany({ where: { placementId, endedAt: null }, data: { endedAt, kept } });
}

export async function startPhase(
  tx: Transaction,
  { id, version, definition }: { id: string; version: number; definition: Definition },
  startedAt: Date,
): Promise<void> {
  const arms = openArms(definition).map(({ name, weight }) => ({ name, weight }));
  await tx.phase.create({ data: { placementId: id, version, arms, startedAt } });
}
