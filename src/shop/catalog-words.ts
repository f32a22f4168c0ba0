// The words of the live catalog's titles and public text attributes, for every search by words. The
// index is made on first use.

import { setImmediate } from "node:timers/promises";
import { fields } from "../constraints/attribute-table.js";
import { atomsOf } from "../constraints/cells.js";
import type { Column } from "../constraints/column.js";
import type { Selection } from "../constraints/selections.js";
import type { ScoredItem } from "../engine/best-items.js";
import type { Bitmap } from "../engine/bitmap.js";
import { findMatches, type Matches } from "../search/matches.js";
import { WordIndex } from "../search/word-index.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { Follower, LiveCopy } from "./follower.js";
import type { LiveCatalog } from "./live-catalog.js";

const itemsPerTurn = 1_024;
/** The address of a picture or a page. "jpg" would otherwise match everything. */
const address = /^(https?:\/\/|data:|\/)\S*$/i;

/** Its position is a catalog version. */
export class CatalogWords implements LiveCopy {
  position = -1;
  private readonly index = new WordIndex();
  /** How far it has read the journal of the catalog's items. */
  private journalPosition = -1;
  /** The attributes that were private then. */
  private privateNames = "";

  constructor(
    private readonly catalog: LiveCatalog,
    private readonly follower: Follower,
  ) {}

  /** After it, the index has all that the catalog had at the call. */
  catchUp(): Promise<void> {
    return this.follower.catchUp(this, this.catalog.constraints.version);
  }

  /** For a shopper. A variant's words count for its product, if the variant passes the filter. */
  matches(text: string, { items: eligible, offers }: Selection): Matches {
    const { items } = this.catalog.constraints;
    const readable = items.roots.new_union(offers);
    return findMatches(this.index.vocabulary, text, {
      eligible,
      itemsOf: (documents) => items.itemsOf(documents.intersection(readable)),
    });
  }

  /** The items whose titles have one of the words, with their BM25 scores, in no order. */
  async titlesWith(text: string, within: Bitmap, { prefix = false } = {}): Promise<ScoredItem[]> {
    await this.catchUp();
    const { touched, values } = this.index.scoreTitles(text, prefix);
    return [...touched]
      .filter((item) => within.has(item))
      .map((item) => ({ item, score: values[item] }));
  }

  async advance(): Promise<void> {
    const { items, attributes, version } = this.catalog.constraints;
    const { position } = items;
    const privateNames = JSON.stringify([...this.catalog.config.privateNames].sort());
    const touched =
      privateNames === this.privateNames ? items.touchedSince(this.journalPosition) : undefined;
    const columns = this.publicColumns();
    let done = 0;
    for (const item of touched ?? indicesBelow(items.parents.length)) {
      const title = attributes.column("title")?.get(item, -1);
      this.index.put(item, typeof title === "string" ? title : "", textsOf(item, columns));
      if (++done % itemsPerTurn === 0) await setImmediate();
    }
    [this.position, this.journalPosition, this.privateNames] = [version, position, privateNames];
  }

  /** In the order of their names, so that every replica cuts a wordy item off at the same place. */
  private publicColumns(): Column[] {
    const { constraints, config } = this.catalog;
    return inOrder(constraints.attributes.byName)
      .filter(({ name }) => !fields.has(name) && !config.privateNames.has(name))
      .flatMap(({ types, keyTypes, column, keyColumns }) => [
        ...(types.has("text") ? [column] : []),
        ...(keyTypes.has("text") ? inOrder(keyColumns) : []),
      ]);
  }
}

function inOrder<Value>(byName: Map<string, Value>): Value[] {
  return [...byName.keys()].sort().map((name) => byName.get(name) as Value);
}

function textsOf(item: number, columns: Column[]): string[] {
  const texts: string[] = [];
  for (const column of columns) {
    if (!column.has(item)) continue;
    for (const atom of atomsOf(column.get(item, -1)))
      if (typeof atom === "string" && !address.test(atom)) texts.push(atom);
  }
  return texts;
}
