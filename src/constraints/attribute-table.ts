// Every item's fields and attributes as columns, and the types that each name has ever held.

import type { HeldType, ValueType } from "../catalog/attributes.js";
import type { LiveItem } from "../catalog/changes.js";
import { isRecord } from "../catalog/validation.js";
import { type Cell, cellOf } from "./cells.js";
import { Column } from "./column.js";

export interface Attribute {
  name: string;
  /** Ever held by the value itself, and by the values under its keys. */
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

  constructor() {
    for (const name of fields)
      this.attribute(name).types.add(textFields.has(name) ? "text" : "time");
  }

  learn({ name, keyed, type }: HeldType): void {
    if (!fields.has(name)) this.attribute(name)[keyed ? "keyTypes" : "types"].add(type);
  }

  column(name: string, key?: string): Column | undefined {
    const attribute = this.byName.get(name);
    return key === undefined ? attribute?.column : attribute?.keyColumns.get(key);
  }

  put(item: LiveItem): void {
    if (item.number < this.itemCount) this.remove(item.number);
    else this.itemCount = item.number + 1;
    if (item.deleted) return;

    const add = (name: string, cell: Cell): void => {
      if (cell !== undefined) this.attribute(name).column.add(item.number, cell);
    };
    // A variant answers to its parent's ID too, so that a rule about an item covers its variants.
    add("id", item.parentId === null ? item.id : [item.id, item.parentId]);
    add("title", item.title ?? undefined);
    add("description", item.description ?? undefined);
    add("createdAt", cellOf(item.createdAt));
    for (const [name, value] of Object.entries(item.attributes)) {
      if (fields.has(name)) continue;
      add(name, cellOf(value));
      if (!isRecord(value)) continue;
      const { keyColumns } = this.attribute(name);
      for (const [key, inner] of Object.entries(value)) {
        const column = keyColumns.get(key) ?? new Column();
        keyColumns.set(key, column);
        column.add(item.number, cellOf(inner));
      }
    }
  }

  private remove(item: number): void {
    for (const { column, keyColumns } of this.byName.values()) {
      if (column.get(item, -1) === undefined) continue;
      column.remove(item);
      for (const [key, keyColumn] of keyColumns) {
        keyColumn.remove(item);
        if (keyColumn.isEmpty) keyColumns.delete(key);
      }
    }
  }

  private attribute(name: string): Attribute {
    const attribute = this.byName.get(name) ?? {
      name,
      types: new Set(),
      keyTypes: new Set(),
      column: new Column(),
      keyColumns: new Map(),
    };
    this.byName.set(name, attribute);
    return attribute;
  }
}
