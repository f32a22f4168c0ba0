// Applies a configuration document, whole or not at all.

import { fields } from "../../constraints/attribute-table.js";
import type { Constraints } from "../../constraints/constraints.js";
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
  checkUses,
  deletePlacementIn,
  listPlacements,
  storePlacement,
} from "../../store/config/placements.js";
import type { Database } from "../../store/database/database.js";
import { checkEventType, defineEventType, type EventType } from "../../store/events/types.js";
import type { Problem } from "../../store/inputs.js";
import {
  changeReportSettings,
  checkReportSettings,
  defaultReportSettings,
} from "../../store/ledger/settings.js";
import { checkId, invalid } from "../../store/validation.js";
import { checkDefinition } from "./check.js";
import { type Config, configShape } from "./config-shape.js";
import { endsExperiment } from "./draft.js";
import { plainWords, problemOf, problemsOfShape } from "./problems.js";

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
  const { data, error } = configShape.safeParse(withoutNulls(given), plainWords);
  if (error) return { changes: [], problems: problemsOfShape(error) };
  try {
    const { changes } = await writeAs(db, options.author, async (write) => {
      const changes = await new Applier(db, constraints, write, data, options).run();
      if (options.dryRun) throw new Stop({ changes, problems: [] });
      return { changes };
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
  private readonly changes: string[] = [];

  constructor(
    private readonly db: Database,
    private readonly constraints: Constraints,
    private readonly write: AuthoredWrite,
    private readonly config: Config,
    private readonly options: ApplyOptions,
  ) {}

  async run(): Promise<string[]> {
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
    refuse([checkReportSettings(config.reports)], "reports");
    const reports = { ...(this.options.prune && defaultReportSettings), ...config.reports };
    if (await changeReportSettings(write, reports))
      this.changes.push("changed the report settings");
    if (this.options.prune) await this.prune();
    if (this.changes.length > 0) write.log({ touchesConfig: true });
    return this.changes;
  }

  private note(kind: string, id: string, before?: number, after?: number): void {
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
      const place = ["constraintSets", id];
      const { description = null, rule: text, ...rest } = set;
      let rule = null;
      try {
        if (text !== undefined)
          rule = { text, uses: constraints.checkSavedRule(text, { ...options, comingSetIds }) };
      } catch (error) {
        refuse([problemOf(error, ["rule"], "INVALID_RULE")], ...place);
      }
      const uses = rule?.uses ?? [];
      for (const used of uses) await apply(used);
      const pruned = uses.map((used) => this.checkKept(used, ["rule"]));
      refuse(pruned, ...place);
      const input = { ...rest, description, rule };
      refuse(checkSet(id, input, db.limits), ...place);
      const { set: stored, problems } = await upsertSetIn(write, id, input);
      refuse(problems, ...place);
      this.note("set", id, versions.get(id), stored?.version);
    };
    for (const id of comingSetIds) await apply(id);
  }

  private async applyPlacements(): Promise<void> {
    const { db, constraints, write, config, options } = this;
    const stored = new Map((await listPlacements(write.tx)).map((one) => [one.id, one]));
    const comingSetIds = Object.keys(config.constraintSets);
    const surroundings = { ...options, constraints, limits: db.limits, comingSetIds };
    for (const [id, given] of Object.entries(config.placements)) {
      const checked = checkDefinition(given, surroundings);
      const pruned = checked.uses.map((use) =>
        use.kind === "set" ? this.checkKept(use.id, use.path) : undefined,
      );
      refuse([checkId([], id, db.limits), ...checked.problems, ...pruned], "placements", id);
      refuse(await checkUses(write.tx, checked.uses), "placements", id);
      const before = stored.get(id);
      const { version } = await storePlacement(write, id, checked, new Date(db.clock()));
      this.note("placement", id, before?.version, version);
      if (endsExperiment(before?.definition, checked.definition))
        this.changes.push(`ended the experiment of placement ${id}`);
    }
  }

  private checkKept(setId: string, path: Problem["path"]): Problem | undefined {
    if (!this.options.prune || Object.hasOwn(this.config.constraintSets, setId)) return undefined;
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
      if (
        !Object.hasOwn(config.placements, id) &&
        (await deletePlacementIn(write, id, new Date(this.db.clock())))
      )
        changes.push(`deleted placement ${id}`);
    }
    const setIds = (await tx.constraintSet.findMany())
      .map(({ id }) => id)
      .filter((id) => !Object.hasOwn(config.constraintSets, id));
    await tx.constraintSet.deleteMany({ where: { id: { in: setIds } } });
    if (setIds.length > 0) write.log({ setIds });
    changes.push(...setIds.map((id) => `deleted set ${id}`));
    const types = { where: { name: { notIn: Object.keys(config.eventTypes) } } };
    for (const { name } of await tx.eventType.findMany(types))
      changes.push(`reset event type ${name}`);
    await tx.eventType.deleteMany(types);
    const names = { where: { name: { notIn: config.privateAttributes } } };
    for (const { name } of await tx.privateAttribute.findMany(names))
      changes.push(`made ${name} public`);
    await tx.privateAttribute.deleteMany(names);
  }
}
