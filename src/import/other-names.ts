// Gathers the other names that a file gives its items, and stores them as aliases.

import { chunk } from "es-toolkit/array";
import { addAliases, idsBehind, type Naming, renameItems } from "../store/catalog/aliases.js";
import type { Database } from "../store/database/database.js";
import { checkId } from "../store/validation.js";
import { wholeNumber } from "./cells.js";
import type { Entry } from "./same-id.js";

interface Claim {
  id: string;
  productId: string;
  isListed: boolean;
  /** True if two products have the name, and neither has the better right to it. */
  isDisputed?: boolean;
}

const rowsPerWrite = 2_000;

export class OtherNames {
  /** By a name that an earlier import may have stored an item under, its right ID. */
  readonly renamed = new Map<string, string>();
  private readonly claims = new Map<string, Claim>();

  /** `entries` are an item, and then the variants that its rows make. */
  see(entries: Entry[]): void {
    for (const { id, parentId, sku, formerId, aliases = [] } of entries) {
      if (formerId && (id === sku || id === formerId)) this.renamed.set(formerId, id);
      const claim = { id, productId: parentId ?? id, isListed: entries[0].listed !== false };
      for (const name of parentId && sku ? [sku, ...aliases] : aliases)
        if (name !== id) this.claim(wholeNumber(name), claim);
    }
  }

  /** Before the items are written, so that each finds what is stored of it. */
  async rename(db: Database): Promise<void> {
    // The name may be an alias by now, of an item whose SKU has changed since.
    const behind = await idsBehind(db.prisma, [...this.renamed.keys()]);
    const ids = new Set(this.renamed.values());
    const namings = new Map<string, Naming>();
    for (const [name, id] of this.renamed) {
      const alias = behind.get(name) ?? name;
      if (!ids.has(alias)) namings.set(id, { id, alias });
    }
    for (const some of chunk([...namings.values()], rowsPerWrite)) await renameItems(db, some);
  }

  /** After the items are written. */
  async store(db: Database): Promise<void> {
    const namings = [...this.claims].flatMap(([alias, { id, isDisputed }]): Naming[] =>
      isDisputed || checkId([], alias, db.limits) ? [] : [{ id, alias }],
    );
    for (const some of chunk(namings, rowsPerWrite)) await addAliases(db, some);
  }

  /** A name that several variants share is their product's. A product on sale outranks its draft. */
  private claim(name: string, claim: Claim): void {
    const earlier = this.claims.get(name);
    if (!earlier || (claim.isListed && !earlier.isListed)) this.claims.set(name, { ...claim });
    else if (earlier.productId !== claim.productId)
      earlier.isDisputed ||= earlier.isListed === claim.isListed;
    else if (earlier.id !== claim.id) earlier.id = claim.productId;
  }
}
