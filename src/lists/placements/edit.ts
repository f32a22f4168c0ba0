// Changes a placement: checks the new definition, and stores it as the next version.

import type { Constraints } from "../../constraints/constraints.js";
import { type Author, privateVersion } from "../../store/author.js";
import { writeAs } from "../../store/catalog/constraint-sets.js";
import {
  findPlacements,
  listPlacementRevisions,
  type Placement,
  storePlacement,
} from "../../store/config/placements.js";
import type { Database } from "../../store/database/database.js";
import type { Problem } from "../../store/inputs.js";
import { checkId, checkVersion, notFound, within } from "../../store/validation.js";
import { checkDefinition } from "./check.js";
import { addedPrivateUses } from "./private-parts.js";

export interface PlacementEdit {
  id: string;
  /** The parts to replace, or the version to go back to. */
  change: { input: object; allowUnknownAttributes?: boolean } | { version: number };
  expectedVersion?: number | null;
  author: Author;
  /** The attributes that the author may not read. */
  hidden: ReadonlySet<string>;
}

type Outcome = { placement?: Placement; problems: Problem[] };

export function noSuchPlacement(id: string): Problem {
  return notFound(["id"], `There is no placement "${id}".`);
}

export function editPlacement(
  db: Database,
  constraints: Constraints,
  { id, change, expectedVersion, author, hidden }: PlacementEdit,
): Promise<Outcome & { catalogVersion: number }> {
  return writeAs(db, author, async (write): Promise<Outcome> => {
    const [stored = null] = await findPlacements(write.tx, [id]);
    const problem =
      checkId(["id"], id, db.limits) ??
      ("version" in change && !stored ? noSuchPlacement(id) : undefined) ??
      checkVersion(`The placement "${id}"`, expectedVersion, stored);
    if (problem) return { problems: [problem] };

    const secrets = { hidden, limits: db.limits };
    const save = async (
      argument: string,
      given: object,
      allowUnknownAttributes?: boolean,
    ): Promise<Outcome> => {
      const checked = checkDefinition(given, {
        ...secrets,
        constraints,
        allowUnknownAttributes,
        stored: stored?.definition,
      });
      const outcome =
        checked.problems.length > 0
          ? { problems: checked.problems }
          : await storePlacement(write, id, checked, new Date(db.clock()));
      return { ...outcome, problems: outcome.problems.map((one) => within(argument, one)) };
    };
    if ("input" in change)
      return save(
        "input",
        { ...stored?.definition, ...change.input },
        change.allowUnknownAttributes,
      );
    const [revision] = await listPlacementRevisions(write.tx, id, change.version, 1);
    if (stored && revision?.version === change.version) {
      return addedPrivateUses(revision.definition, stored.definition, secrets).length > 0
        ? { problems: [privateVersion(change.version)] }
        : save("version", revision.definition, true);
    }
    const message = `The placement "${id}" has versions 1 to ${stored?.version}, and no version ${change.version}.`;
    return { problems: [notFound(["version"], message)] };
  });
}
