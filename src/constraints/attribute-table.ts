// Every item's fields and attributes as columns, and the types that each name has ever held.

import type { HeldType, ValueType } from "../store/catalog/attributes.js";
import type { LiveItem } from "../store/catalog/item-types.js";
import { isRecord } from "../store/validation.js";
import { keyed } from "./cells.js";
import { Column, type ReadableColumn } from "./column.js";
import type { Stored } from "./dictionary.js";

export interface Attribute {
  name: string;
  /** The types that the attribute has ever held: as a plain value, and under its keys. */
  types: Set<ValueType>;
  keyTypes: Set<ValueType>;
  column: Column;
  keyColumns: Map<string, Column>;
}

/** These are text even where they look like a time. */
export const textFields = new Set(["id", "title", "description"]);
export const fields = new Set([...textFields, "createdAt"]);

export class AttributeTable {
  readonly byName = new Map<string, Attribute>();
  private itemCount = 0;

  /** The item index holds the IDs, so the column of the attribute `id` stays empty. */
  constructor(private readonly ids: ReadableColumn) {
    for (const name of fields)
      this.attribute(name).types.add(textFields.has(name) ? "text" : "time");
  }

  learn({ name, keyed: isKeyed, type }: HeldType): void {
    if (!fields.has(name)) this.attribute(name)[isKeyed ? "keyTypes" : "types"].add(type);
  }

  column(name: string, key?: string): ReadableColumn | undefined {
    if (name === "id" && key === undefined) return this.ids;
    const attribute = this.byName.get(name);
    return key === undefined ? attribute?.column : attribute?.keyColumns.get(key);
  }

  put(item: LiveItem): void {
    if (item.number < this.itemCount) this.remove(item.number);
    else this.itemCount = item.number + 1;
    if (item.deleted) return;

    this.add("title", item.number, item.title);
    this.add("description", item.number, item.description);
    this.add("createdAt", item.number, item.createdAt);
    for (const name of Object.keys(item.attributes)) {
      if (fields.has(name)) continue;
      const value = item.attributes[name];
      this.add(name, item.number, isRecord(value) ? keyed : value);
      if (!isRecord(value)) continue;
      const { keyColumns } = this.attribute(name);
      for (const [key, inner] of Object.entries(value)) {
        const column = keyColumns.get(key) ?? new Column();
        keyColumns.set(key, column);
        column.add(item.number, inner);
      }
    }
  }

  private add(name: string, item: number, value: Stored | null): void {
    if (value !== null) this.attribute(name).column.add(item, value);
  }

  private remove(item: number): void {
    for (const { column, keyColumns } of this.byName.values()) {
      if (!column.has(item)) continue;
      column.remove(item);
      for (const [key, keyColumn] of keyColumns) {
        keyColumn.remove(item);
        if (keyColumn.isEmpty) keyColumns.delete(key);
      }
    }
  }

  private attribute(name: string): Attribute {
    const known = this.byName.get(name);
    if (known) return known;
    const attribute: Attribute = {
      name,
      types: new Set(),
      keyTypes: new Set(),
      column: new Column(textFields.has(name)),
      keyColumns: new Map(),
    };
    this.byName.set(name, attribute);
    return attribute;
  }
}
