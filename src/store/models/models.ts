// Stores trained models in the database, in chunks, and says which one is active.

import { randomBytes } from "node:crypto";
import { sum } from "es-toolkit/math";
import { InputError } from "../../errors.js";
import type { TrainedModel, TrainingReport } from "../../models/learning.js";
import { type ModelBytes, modelFormat } from "../../models/model-file.js";
import { checkUnplaced } from "../catalog/set-uses.js";
import { lengthsOfRuns, readChunks, writeChunks } from "../database/chunks.js";
import { writeCatalog } from "../database/commit.js";
import type { Database } from "../database/database.js";
import type { Model, Prisma } from "../generated/client.js";
import type { Problem } from "../inputs.js";
import { isStorable, notFound } from "../validation.js";

export type { Model };

export async function saveModel(
  db: Database,
  trained: TrainedModel & { kind: string; catalogVersion: number; bytes: ModelBytes },
): Promise<Model> {
  const { kind, settings, report, catalogVersion, bytes } = trained;
  const id = `${kind}-${randomBytes(4).toString("hex")}`;
  await db.prisma.model.create({
    data: {
      id,
      kind,
      catalogVersion,
      formatVersion: modelFormat,
      settings: settings as Prisma.JsonObject,
      report: report as Prisma.JsonObject | undefined,
    },
  });
  await writeChunks(
    db,
    { table: "ModelChunk", owner: id },
    bytes.map((piece) => [piece]),
  );
  return db.prisma.model.update({ where: { id }, data: { complete: true } });
}

/** Reads the model's file into shared memory, so that threads can use it without a copy. */
export async function readModelBytes(db: Database, model: Model): Promise<ModelBytes> {
  refuseNewerFormat(model);
  const chunks = { table: "ModelChunk", owner: model.id } as const;
  const lengths = await lengthsOfRuns(db, chunks);
  const bytes = lengths.map((length) => new Uint8Array(new SharedArrayBuffer(length)));
  if (bytes.length > 0 && (await readChunks(db, chunks, bytes))) return bytes;
  throw new InputError(noSuchModel(model.id));
}

/** 0 if none is active. */
export async function activeModelBytes(db: Database): Promise<number> {
  const owner = (await findActiveModel(db))?.id;
  return owner ? sum(await lengthsOfRuns(db, { table: "ModelChunk", owner })) : 0;
}

export function trainingReportOf({ report }: Model): TrainingReport | null {
  return report as TrainingReport | null;
}

export function findModels(db: Database, ids: readonly string[]): Promise<Model[]> {
  return db.prisma.model.findMany({
    where: { id: { in: ids.filter(isStorable) }, complete: true },
  });
}

export async function requireModel(db: Database, id: string): Promise<Model> {
  const [model] = await findModels(db, [id]);
  if (!model) throw new InputError(noSuchModel(id));
  return model;
}

/** Newest first. */
export function listModels(db: Database, take: number, before?: string): Promise<Model[]> {
  return db.prisma.model.findMany({
    where: { complete: true },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take,
    ...(before === undefined ? {} : { cursor: { id: before }, skip: 1 }),
  });
}

export function countModels(db: Database): Promise<number> {
  return db.prisma.model.count({ where: { complete: true } });
}

/** Takes effect at once. `rollOut` first has every server load the model. */
export function activateModel(db: Database, model: Model): Promise<{ catalogVersion: number }> {
  refuseNewerFormat(model);
  return writeCatalog(db, async ({ tx, log }) => {
    const found = await tx.$executeRaw`
      UPDATE "Model" SET "activatedAt" = clock_timestamp(), "wantedUntil" = NULL WHERE id = ${model.id}`;
    if (found === 0) throw new InputError(`The model "${model.id}" has been deleted meanwhile.`);
    await tx.store.updateMany({ data: { activeModelId: model.id } });
    log({});
    return {};
  });
}

export function findActiveModel(db: Database): Promise<Model | null> {
  return db.prisma.model.findFirst({ where: { activeIn: { isNot: null } } });
}

/** The one that was active before the active one. */
export function findPreviousModel(db: Database): Promise<Model | null> {
  return db.prisma.model.findFirst({
    where: { activeIn: null, activatedAt: { not: null } },
    orderBy: { activatedAt: "desc" },
  });
}

export function deleteModel(db: Database, id: string): Promise<{ problems: Problem[] }> {
  return writeCatalog(db, async ({ tx }): Promise<{ problems: Problem[] }> => {
    const where = { id, complete: true };
    const model =
      isStorable(id) && (await tx.model.findUnique({ where, include: { activeIn: true } }));
    if (!model) return { problems: [notFound(["id"], noSuchModel(id))] };
    if (model.activeIn) {
      const message = `The model "${id}" is the active one. Activate another first.`;
      return { problems: [{ code: "IN_USE", path: ["id"], message }] };
    }
    const inUse = await checkUnplaced(tx, "model", id);
    if (inUse) return { problems: [inUse] };
    await tx.model.delete({ where });
    return { problems: [] };
  });
}

/** Deletes the models that a killed process left half stored. */
export async function deleteUnfinishedModels(db: Database): Promise<void> {
  await db.prisma.$executeRaw`
    DELETE FROM "Model" WHERE NOT complete AND "createdAt" < now() - interval '6 hours'`;
}

export function noSuchModel(id: string): string {
  return `There is no model "${id}". List them with the models query.`;
}

function refuseNewerFormat({ id, formatVersion }: Model): void {
  if (formatVersion <= modelFormat) return;
  throw new InputError(
    `The model "${id}" has format ${formatVersion}, and this Espalier reads up to format ${modelFormat}. Upgrade Espalier, or run: espalier train`,
  );
}

/** If the model `preferredId` is of that kind, it is returned in place of the newest. */
export async function newestModelOfKind(
  db: Database,
  kind: string,
  preferredId: string | null,
): Promise<Model | undefined> {
  const all = await db.prisma.model.findMany({
    where: { kind, complete: true },
    orderBy: { createdAt: "desc" },
  });
  return all.find(({ id }) => id === preferredId) ?? all[0];
}
