// Where lists are measured: the whole catalog, constraint sets, and slices that need no set.

import { InputError } from "../../errors.js";
import { countEvents } from "../../models/histories.js";
import { readConstraints } from "../../shop/live-catalog.js";
import type { Database } from "../../store/database/database.js";
import type { CatalogTrainingData } from "../../store/models/training-data.js";
import { indicesBelow } from "../../tensor/matrix.js";
import { Random } from "../../tensor/random.js";
import { type Scope, wantedIn } from "./lists.js";
import type { Split } from "./split.js";

export const slices = ["tenth", "hundredth", "rare"] as const;
export type Slice = (typeof slices)[number];

export interface ScopeChoice {
  /** Constraint sets, each measured beside the whole catalog. */
  within?: string[];
  slices?: Slice[];
  /** The most cases to ask about in each. */
  sample?: number;
}

const partCounts = { tenth: 10, hundredth: 100 };
const rareShare = 0.2;

/** Inside a set, only the cases whose item is in it are asked about. */
export async function scopesOf(
  db: Database,
  { itemNumbers, histories }: CatalogTrainingData,
  { cases, newItems, training }: Split,
  { within = [], slices = [], sample = Infinity }: ScopeChoice,
): Promise<Scope[]> {
  const constraints = within.length > 0 ? await readConstraints(db) : undefined;
  const rows = indicesBelow(itemNumbers.length);
  const asked = newItems && new Set(newItems.asked);
  const scopeOf = (own: Partial<Scope>, has = (_row: number): boolean => true): Scope => {
    const isEligible = Uint8Array.from(rows, (row) =>
      Number(has(row) && (asked?.has(row) ?? true)),
    );
    const inside = cases.filter((one) => wantedIn(histories, one).some((row) => isEligible[row]));
    if (inside.length === 0) {
      throw new InputError(
        own.slice
          ? `No held-out event is on an item of the slice "${own.slice}". Import more events.`
          : `No held-out event is on an item of the set "${own.within}". Name a larger set, or import more events.`,
      );
    }
    const drawn = Array.from(
      new Random(1).sample(inside.length, sample).sort(),
      (at) => inside[at],
    );
    const isListed = asked !== undefined || own.slice !== undefined;
    return { ...own, isEligible, isListed, cases: drawn };
  };
  const shuffled = new Random(1).sample(rows.length);
  const ofSlice = (slice: Slice): Scope => {
    if (slice !== "rare")
      return scopeOf({ slice, parts: shuffled.map((place) => place % partCounts[slice]) });
    const counts = countEvents(training, rows.length);
    const rarest = rows.toSorted((a, b) => counts[a] - counts[b] || shuffled[a] - shuffled[b]);
    const rare = new Set(rarest.subarray(0, Math.ceil(rareShare * rows.length)));
    return scopeOf({ slice }, (row) => rare.has(row));
  };
  const ofSet = (set: string): Scope => {
    const filter = constraints?.bind({ constraintSets: [set], isEnforced: false });
    const members = filter && constraints?.eligible(filter).items;
    return scopeOf({ within: set }, (row) => members?.has(itemNumbers[row]) ?? false);
  };
  return [scopeOf({}), ...within.map(ofSet), ...slices.map(ofSlice)];
}
