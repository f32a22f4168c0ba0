// Applies a configuration document, whole or not at all.

import { fields } from "../../constraints/attribute-table.js";
import type { Constraints } from "../../constraints/constraints.js";
import { InputError } from "../../errors.js";
import type { Limits } from "../../limits.js";
import type { Author } from "../../store/author.js";
import {
  type AuthoredWrite,
  checkSet,
  upsertSetIn,
  writeAs,
} from "../../store/catalog/constraint-sets.js";
import { withoutNulls } from "../../store/config/placement-definition.js";
import {
  deletePlacementIn,
  listPlacements,
  storePlacement,
} from "../../store/config/placements.js";
import type { Database } from "../../store/database/database.js";
import { checkEventType, defineEventType, type EventType } from "../../store/events/types.js";
import type { Problem } from "../../store/inputs.js";
import { checkId, invalid } from "../../store/validation.js";
import { checkDefinition } from "./check.js";
import { type Config, configShape } from "./config-shape.js";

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
            uses: constraints.checkSavedRule(text, { ...options, comingSetIds }),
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
