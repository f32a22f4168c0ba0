// Changes a placement: checks the new definition, and stores it as the next version.

import { isDeepStrictEqual } from "node:util";
import type { Constraints } from "../../constraints/constraints.js";
import { didYouMean } from "../../errors.js";
import type { Limits } from "../../limits.js";
import { type Author, privateVersion } from "../../store/author.js";
import { writeAs } from "../../store/catalog/constraint-sets.js";
import {
  checkUses,
  findPlacements,
  listPlacementRevisions,
  type Placement,
  storePlacement,
} from "../../store/config/placements.js";
import type { Database, Transaction } from "../../store/database/database.js";
import type { Problem } from "../../store/inputs.js";
import { checkId, checkVersion, invalid, notFound, within } from "../../store/validation.js";
import { type Checked, checkDefinition } from "./check.js";
import { endsExperiment, warningsAbout } from "./draft.js";
import { definitionKeeping } from "./keep-arm.js";
import { addedPrivateUses } from "./private-parts.js";

export interface PlacementEdit {
  id: string;
  /** The parts to replace, the version to go back to, or the arm to keep. */
  change:
    | { input: object; allowUnknownAttributes?: boolean }
    | { version: number }
    | { keep: string };
  expectedVersion?: number | null;
  author: Author;
  /** The attributes that the author may not read. */
  hidden: ReadonlySet<string>;
}

export interface Consequences {
  endsExperiment: boolean;
  warnings: string[];
  problems: Problem[];
}

export type Prepared = Consequences & { checked?: Checked };
type Outcome = Consequences & { placement?: Placement };

export function noSuchPlacement(id: string, argument = "id"): Problem {
  return notFound([argument], `There is no placement "${id}".`);
}

export function editPlacement(
  db: Database,
  constraints: Constraints,
  edit: PlacementEdit,
): Promise<Outcome & { catalogVersion: number }> {
  return writeAs(db, edit.author, async (write): Promise<Outcome> => {
    const { checked, ...consequences } = await prepare(db, write.tx, constraints, edit);
    if (!checked) return consequences;
    const kept = "keep" in edit.change ? edit.change.keep : undefined;
    const placement = await storePlacement(write, edit.id, checked, new Date(db.clock()), kept);
    return { ...consequences, placement };
  });
}

/** What `editPlacement` would answer, with nothing saved. */
export function previewEdit(
  db: Database,
  constraints: Constraints,
  edit: PlacementEdit,
): Promise<Prepared> {
  return prepare(db, db.prisma, constraints, edit);
}

async function prepare(
  { limits }: Database,
  tx: Transaction,
  constraints: Constraints,
  edit: PlacementEdit,
): Promise<Prepared> {
  const { id, change, expectedVersion } = edit;
  const [stored = null] = await findPlacements(tx, [id]);
  const idArgument = "keep" in change ? "placement" : "id";
  const problem =
    checkId([idArgument], id, limits) ??
    ("input" in change || stored ? undefined : noSuchPlacement(id, idArgument));
  if (problem) return refused(problem);

  const conflict = checkVersion(`The placement "${id}"`, expectedVersion, stored);
  if (!conflict) return changed(limits, tx, constraints, edit, stored);
  // A write that is repeated after its answer was lost meets its own result, which is no conflict:
  // made on the expected version, it gives the one after it.
  if (expectedVersion == null || stored?.version !== expectedVersion + 1) return refused(conflict);
  const [expected] = await listPlacementRevisions(tx, id, expectedVersion, 1);
  const before = expected ? { ...stored, ...expected } : null;
  if (!before && !("input" in change)) return refused(conflict);
  const outcome = await changed(limits, tx, constraints, edit, before);
  const isRepeat = isDeepStrictEqual(outcome.checked?.definition, stored.definition);
  return isRepeat ? outcome : refused(conflict);
}

function refused(...problems: Problem[]): Consequences {
  return { endsExperiment: false, warnings: [], problems };
}

async function changed(
  limits: Limits,
  tx: Transaction,
  constraints: Constraints,
  { id, change, hidden }: PlacementEdit,
  stored: Placement | null,
): Promise<Prepared> {
  const before = stored?.definition;
  const check = async (
    argument: string,
    given: object,
    more: { allowUnknownAttributes?: boolean; hidden?: ReadonlySet<string> },
  ): Promise<Prepared> => {
    const checked = checkDefinition(given, { ...more, limits, constraints, stored: before });
    const problems =
      checked.problems.length > 0 ? checked.problems : await checkUses(tx, checked.uses);
    if (problems.length > 0) return refused(...problems.map((one) => within(argument, one)));
    return {
      checked,
      problems,
      endsExperiment: endsExperiment(before, checked.definition),
      warnings: warningsAbout("keep" in change ? undefined : before, checked.definition),
    };
  };

  if ("input" in change) {
    const { input, allowUnknownAttributes } = change;
    return check("input", { ...before, ...input }, { allowUnknownAttributes, hidden });
  }
  const { definition, version } = stored as Placement;
  if ("keep" in change) {
    const names = definition.arms?.map(({ name }) => name) ?? [];
    const arm = definition.arms?.[names.indexOf(change.keep)];
    // It serves nothing that the arm did not, so it needs no right to read what its rules name.
    if (arm)
      return check("keep", definitionKeeping(definition, arm, limits), {
        allowUnknownAttributes: true,
      });
    return refused(
      names.length === 0
        ? invalid(
            ["placement"],
            `The placement "${id}" has no arms, so there is no experiment to end.`,
          )
        : notFound(
            ["keep"],
            `The placement "${id}" has no arm "${change.keep}".${didYouMean(change.keep, names)}`,
          ),
    );
  }
  const [revision] = await listPlacementRevisions(tx, id, change.version, 1);
  if (revision?.version !== change.version) {
    const message = `The placement "${id}" has versions 1 to ${version}, and no version ${change.version}.`;
    return refused(notFound(["version"], message));
  }
  return addedPrivateUses(revision.definition, definition, { hidden, limits }).length > 0
    ? refused(privateVersion(change.version))
    : check("version", revision.definition, { allowUnknownAttributes: true, hidden });
}
