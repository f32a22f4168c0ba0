// Gives variants their IDs. Feeds, sets and events name a stored variant, so it keeps the one it has.

import { grown } from "../engine/grow.js";
import { PackedTexts } from "../search/packed-texts.js";
import { type StoredVariant, variantsOf } from "../store/catalog/stored-shapes.js";
import type { Database } from "../store/database/database.js";
import { quoted } from "./cells.js";
import { IdSet } from "./id-set.js";

export interface Variant {
  /** What the row says in the columns that tell variants apart, such as size and colour. */
  choices: string[];
  sku: string;
}

type Labelled = Variant & { label: string };

export class VariantIds {
  private readonly skus = new IdSet();
  // Of the first row that has each SKU, by the SKU's place.
  private readonly labels = new PackedTexts();
  private owners = new Int32Array(0);
  private lines = new Int32Array(0);
  private readonly repeated = new Set<string>();
  private firstRepeat = "";
  private readonly stored = new Map<string, StoredVariant[]>();

  constructor(private readonly fileIds: IdSet) {}

  /** The item must be among the file's IDs by now. */
  see(itemId: string, { sku, choices }: Variant, line: number): void {
    if (!sku) return;
    const label = labelOf(choices);
    const [isNew, place, owner] = [
      !this.skus.has(sku),
      this.skus.add(sku),
      this.fileIds.placeOf(itemId),
    ];
    if (isNew) {
      [this.owners, this.lines] = [grown(this.owners, place + 1), grown(this.lines, place + 1)];
      [this.owners[place], this.lines[place]] = [owner, line];
      this.labels.add(place, label);
    } else if (this.owners[place] !== owner || (label && !this.labels.equals(place, label))) {
      this.repeated.add(sku);
      this.firstRepeat ||= `${line}: The SKU ${quoted(sku)} is on line ${this.lines[place]} too.`;
    }
  }

  /** A warning about repeated SKUs. It starts with a line number, to follow the file's name. */
  get note(): string | undefined {
    const { size } = this.repeated;
    if (size === 0) return undefined;
    const all = size > 1 ? ` ${size} SKUs repeat in all.` : "";
    return `${this.firstRepeat}${all} A repeated SKU is no new variant's ID, so give each variant its own.`;
  }

  /** Once every row has been seen. `choiceNames` are the attributes that the choices fill. */
  async readStored(db: Database, choiceNames: string[]): Promise<void> {
    for (const ids of this.fileIds.pages(500)) {
      for (const variant of await variantsOf(db, ids, choiceNames)) {
        // A variant that has a row of its own in the file is updated by that row.
        if (this.fileIds.has(variant.id)) continue;
        if (!this.stored.get(variant.parentId)?.push(variant))
          this.stored.set(variant.parentId, [variant]);
      }
    }
  }

  hasStored(parentId: string, id: string): boolean {
    return this.stored.get(parentId)?.some((variant) => variant.id === id) ?? false;
  }

  /** Undefined for a variant that is not stored and has no SKU to go by. */
  of(parentId: string, variants: Labelled[]): (string | undefined)[] {
    const stored = new Map(this.stored.get(parentId)?.map((one) => [one.id, one]));
    const isUnique = (sku: string): boolean =>
      this.skus.has(sku) && !this.repeated.has(sku) && !this.fileIds.has(sku);
    const isAlike = (one: StoredVariant | undefined, { choices }: Variant): boolean =>
      Boolean(one?.values.some(Boolean) && one.values.every((v, at) => !v || v === choices[at]));
    // The ways to find a variant's ID, the surest first. Each is tried on all the variants before
    // the next, so that a guess never takes an ID that surely belongs to another.
    const ways: ((variant: Labelled) => string | undefined)[] = [
      ({ sku }) => (isUnique(sku) ? stored.get(sku)?.id : undefined),
      ({ label }) => stored.get(`${parentId}/${label}`)?.id,
      ({ sku }) => (isUnique(sku) ? sku : undefined),
      (variant) => (isAlike(stored.get(variant.sku), variant) ? variant.sku : undefined),
      ({ sku }) => stored.get(sku)?.id,
      (variant) =>
        [...stored.values()].find((one) => !isUnique(one.id) && isAlike(one, variant))?.id,
    ];
    const ids: (string | undefined)[] = variants.map(() => undefined);
    for (const way of ways) {
      variants.forEach((variant, at) => {
        ids[at] ??= way(variant);
        stored.delete(ids[at] ?? "");
      });
    }
    return ids;
  }
}

/** Such as "M/Blue". */
export function labelOf(choices: string[]): string {
  return choices.filter(Boolean).join("/");
}
