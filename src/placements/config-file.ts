// A shop's sets, placements, event types and private attributes as one document, which is applied whole or not at all.

import { z } from "zod";
import type { Author } from "../catalog/author.js";
import { type AuthoredWrite, checkSet, upsertSetIn, writeAs } from "../catalog/constraint-sets.js";
import type { Database } from "../catalog/database.js";
import { checkEventType, defineEventType, type EventType } from "../catalog/event-types.js";
import type { Problem } from "../catalog/inputs.js";
import { definitionShape, withoutNulls } from "../catalog/placement-definition.js";
import { deletePlacementIn, listPlacements, storePlacement } from "../catalog/placements.js";
import { readLists } from "../catalog/set-entries.js";
import { checkId, invalid } from "../catalog/validation.js";
import { fields } from "../constraints/attribute-table.js";
import type { Constraints } from "../constraints/constraints.js";
import { InputError } from "../errors.js";
import type { Limits } from "../limits.js";
import { checkDefinition } from "./check.js";

export const configFormat = 1;

/** YAML reads an ID such as 123 as a number. */
const ids = z.array(z.union([z.string(), z.int().transform(String)])).default([]);
const configShape = z.strictObject({
  format: z
    .int()
    .max(configFormat, "The file comes from a later Espalier. Upgrade this one")
    .default(configFormat),
  constraintSets: z
    .record(
      z.string(),
      z.strictObject({
        description: z.string().optional(),
        rule: z.union([z.string(), z.boolean().transform(String)]).optional(),
        include: ids,
        exclude: ids,
        enforced: z.boolean().default(false),
      }),
    )
    .default({}),
  placements: z.record(z.string(), z.unknown()).default({}),
  eventTypes: z
    .record(
      z.string(),
      z
        .strictObject({
          weight: z.number(),
          hides: z.boolean(),
          lowestLiking: z.number(),
          countsAs: z.enum(["CLICK", "CONVERSION", "NOTHING"]),
        })
        .partial(),
    )
    .default({}),
  privateAttributes: z.array(z.string()).default([]),
});
type Config = z.output<typeof configShape>;

export interface ApplyOptions {
  author: Author;
  /** Also removes what the document does not have. */
  prune?: boolean;
  dryRun?: boolean;
  allowUnknownAttributes?: boolean;
}

export interface Applied {
  /** Such as "changed set gifts". */
  changes: string[];
  problems: Problem[];
}

/** In a fixed order and without defaults, so that two of them can be compared line by line. */
export function exportConfig(db: Database): Promise<object> {
  const byName = <Row>(
    rows: Row[],
    nameOf: (row: Row) => string,
    entryOf: (row: Row, at: number) => unknown,
  ): object =>
    Object.fromEntries(
      rows
        .map((row, at) => [nameOf(row), entryOf(row, at)] as const)
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  return db.prisma.$transaction(
    async (tx) => {
      const sets = await tx.constraintSet.findMany();
      const lists = await readLists(
        tx,
        sets.map(({ id }) => ({ setId: id })),
      );
      const listed = (all: string[]): string[] | null => (all.length > 0 ? all.toSorted() : null);
      return {
        format: configFormat,
        constraintSets: byName(
          sets,
          ({ id }) => id,
          ({ description, rule, enforced }, at) =>
            withoutNulls({
              description,
              rule,
              enforced: enforced || null,
              include: listed(lists[at].included),
              exclude: listed(lists[at].excluded),
            }),
        ),
        placements: byName(
          await listPlacements(tx),
          ({ id }) => id,
          ({ definition }) => definitionShape.parse(definition),
        ),
        eventTypes: byName(
          await tx.eventType.findMany(),
          ({ name }) => name,
          ({ name, ...type }) => type,
        ),
        privateAttributes: (await tx.privateAttribute.findMany()).map(({ name }) => name).sort(),
      };
    },
    { isolationLevel: "RepeatableRead" },
  );
}

export function checkAttributeName(name: string, limits: Limits): Problem | undefined {
  return fields.has(name)
    ? invalid(["name"], `${name} is a field of every item, and cannot be private.`)
    : checkId(["name"], name, limits, "name");
}

/** Rolls the transaction back. */
class Stop extends Error {
  constructor(readonly applied: Applied) {
    super();
  }
}

export async function applyConfig(
  db: Database,
  constraints: Constraints,
  given: unknown,
  options: ApplyOptions,
): Promise<Applied> {
  const { data, error } = configShape.safeParse(withoutNulls(given));
  if (error)
    return {
      changes: [],
      problems: error.issues.map(({ path, message }) =>
        invalid(path as Problem["path"], `${message}.`),
      ),
    };
  try {
    const { changes } = await writeAs(db, options.author, async (write) => {
      const applier = new Applier(db, constraints, write, data, options);
      await applier.run();
      if (options.dryRun) throw new Stop({ changes: applier.changes, problems: [] });
      return { changes: applier.changes };
    });
    return { changes, problems: [] };
  } catch (stop) {
    if (stop instanceof Stop) return stop.applied;
    throw stop;
  }
}

function refuse(problems: (Problem | undefined)[], ...place: string[]): void {
  const found = problems.filter((problem) => problem !== undefined);
  const placed = found.map((problem) => ({
    ...problem,
    path: [...place, ...problem.path.filter((step, at) => at > 0 || step !== "input")],
  }));
  if (found.length > 0) throw new Stop({ changes: [], problems: placed });
}

class Applier {
  readonly changes: string[] = [];

  constructor(
    private readonly db: Database,
    private readonly constraints: Constraints,
    private readonly write: AuthoredWrite,
    private readonly config: Config,
    private readonly options: ApplyOptions,
  ) {}

  async run(): Promise<void> {
    await this.applySets();
    await this.applyPlacements();
    const { db, write, config } = this;
    for (const [name, type] of Object.entries(config.eventTypes)) {
      refuse([checkEventType(name, type as EventType, db.limits)], "eventTypes", name);
      if (await defineEventType(write, name, type)) this.changes.push(`changed event type ${name}`);
    }
    for (const name of config.privateAttributes) {
      refuse([checkAttributeName(name, db.limits)], "privateAttributes");
      const { count } = await write.tx.privateAttribute.createMany({
        data: { name },
        skipDuplicates: true,
      });
      if (count > 0) this.changes.push(`made ${name} private`);
    }
    if (this.options.prune) await this.prune();
    if (this.changes.length > 0) write.log({ touchesConfig: true });
  }

  private note(
    kind: string,
    id: string,
    before: number | undefined,
    after: number | undefined,
  ): void {
    if (before !== after)
      this.changes.push(`${before === undefined ? "added" : "changed"} ${kind} ${id}`);
  }

  /** Each after those that it uses. */
  private async applySets(): Promise<void> {
    const { db, constraints, write, config, options } = this;
    const versions = new Map(
      (await write.tx.constraintSet.findMany()).map(({ id, version }) => [id, version]),
    );
    const waiting = new Map(Object.entries(config.constraintSets));
    const comingSetIds = [...waiting.keys()];
    const apply = async (id: string): Promise<void> => {
      const set = waiting.get(id);
      if (!set || !waiting.delete(id)) return;
      const { description = null, rule: text, ...rest } = set;
      let rule = null;
      try {
        if (text !== undefined)
          rule = {
            text,
            uses: constraints.checkSavedRule(
              text,
              options.allowUnknownAttributes ?? false,
              comingSetIds,
            ),
          };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refuse(
          [{ code: "INVALID_RULE", path: ["rule"], message: error.message }],
          "constraintSets",
          id,
        );
      }
      for (const used of rule?.uses ?? []) await apply(used);
      if (options.prune)
        refuse(
          (rule?.uses ?? []).map((used) => this.checkKept(used, ["rule"])),
          "constraintSets",
          id,
        );
      refuse(checkSet(id, { ...rest, description, rule }, db.limits), "constraintSets", id);
      const { set: stored, problems } = await upsertSetIn(write, id, {
        ...rest,
        description,
        rule,
      });
      refuse(problems, "constraintSets", id);
      this.note("set", id, versions.get(id), stored?.version);
    };
    for (const id of comingSetIds) await apply(id);
  }

  private async applyPlacements(): Promise<void> {
    const { db, constraints, write, config, options } = this;
    const versions = new Map(
      (await listPlacements(write.tx)).map(({ id, version }) => [id, version]),
    );
    const surroundings = {
      ...options,
      constraints,
      limits: db.limits,
      comingSetIds: Object.keys(config.constraintSets),
    };
    for (const [id, given] of Object.entries(config.placements)) {
      const checked = checkDefinition(given, surroundings);
      const pruned = checked.uses.map((use) =>
        options.prune && use.kind === "set" ? this.checkKept(use.id, use.path) : undefined,
      );
      refuse([checkId([], id, db.limits), ...checked.problems, ...pruned], "placements", id);
      const { placement, problems } = await storePlacement(
        write,
        id,
        checked,
        new Date(db.clock()),
      );
      refuse(problems, "placements", id);
      this.note("placement", id, versions.get(id), placement?.version);
    }
  }

  private checkKept(setId: string, path: Problem["path"]): Problem | undefined {
    if (Object.hasOwn(this.config.constraintSets, setId)) return undefined;
    return {
      code: "IN_USE",
      path,
      message: `It uses the set "${setId}", which the file does not have, and pruning would delete.`,
    };
  }

  private async prune(): Promise<void> {
    const { write, config, changes } = this;
    const { tx } = write;
    for (const { id } of await listPlacements(tx)) {
      if (!Object.hasOwn(config.placements, id) && (await deletePlacementIn(write, id)))
        changes.push(`deleted placement ${id}`);
    }
    const setIds = (await tx.constraintSet.findMany())
      .map(({ id }) => id)
      .filter((id) => !Object.hasOwn(config.constraintSets, id));
    await tx.constraintSet.deleteMany({ where: { id: { in: setIds } } });
    if (setIds.length > 0) write.log({ setIds });
    changes.push(...setIds.map((id) => `deleted set ${id}`));
    const types = { where: { name: { notIn: Object.keys(config.eventTypes) } } };
    changes.push(
      ...(await tx.eventType.findMany(types)).map(({ name }) => `reset event type ${name}`),
    );
    await tx.eventType.deleteMany(types);
    const names = { where: { name: { notIn: config.privateAttributes } } };
    changes.push(
      ...(await tx.privateAttribute.findMany(names)).map(({ name }) => `made ${name} public`),
    );
    await tx.privateAttribute.deleteMany(names);
  }
}
