// Random operations on a real server, each mirrored in the oracle.

import { expect } from "vitest";
import { deleteItems, upsertItems } from "../../src/store/catalog/items.js";
import {
  hourMs,
  Oracle,
  randomPatch,
  randomRule,
  randomVariables,
  sampleItem,
  startMs,
} from "../constraints/oracle.js";
import { startServer, trainQuickly } from "../support/server.js";

const itemIds = Array.from({ length: 260 }, (_, at) => `i${at}`);
const setIds = ["s0", "s1", "s2", "s3"];
const userIds = ["u0", "u1", "u2"];

export class RandomShop {
  oracle = new Oracle();
  /** Filters come again, so that cached bitmaps and tries have to follow the changes. */
  filters = [];
  /** Items of the latest pages, where a stale answer would show first. */
  hotIds = [];

  constructor(db, dice) {
    this.db = db;
    this.dice = dice;
  }

  async open() {
    this.api = await startServer(this.db, { clock: () => this.oracle.nowMs });
    await this.api.upsertItems([sampleItem]);
    await this.api.deleteItems([sampleItem.id]);
    const rows = itemIds.slice(0, 220).map((id) => ({ id, ...randomPatch(this.dice, 0.8) }));
    await this.upsert(rows);
    for (const _ of setIds) await this.defineSet();
    for (const _ of userIds) await this.recordEvents();
    await this.restart(true);
  }

  step() {
    const weighted = [
      [10, () => this.editItems(4)],
      [1, () => this.editItems(150)],
      [4, () => this.deleteItems()],
      [3, () => this.emptyProduct()],
      [3, () => this.defineSet()],
      [3, () => this.editSet()],
      [1, () => this.revertSet()],
      [1, () => this.deleteSet()],
      [3, () => this.toggleBlock()],
      [3, () => this.recordEvents()],
      [4, () => this.stepClock()],
      [0.5, () => this.restart(this.dice.chance(0.5))],
    ];
    return this.dice.pick(weighted.flatMap(([weight, step]) => Array(2 * weight).fill(step)))();
  }

  someIds(most) {
    const { dice, hotIds } = this;
    const pick = () => dice.pick(hotIds.length > 0 && dice.chance(0.5) ? hotIds : itemIds);
    return [...new Set(Array.from({ length: Math.ceil(dice.between(0, most)) }, pick))];
  }

  someFilter() {
    const { dice, filters, oracle } = this;
    const at = Math.floor(dice.between(0, 5));
    if (!filters[at] || !this.isValid(filters[at]) || dice.chance(0.1)) {
      const names = { setIds: [...oracle.sets.keys()], itemIds, isRequest: true };
      filters[at] = {
        constraintSets: names.setIds.filter(() => dice.chance(0.15)),
        rule: dice.chance(0.6) ? randomRule(dice, names) : undefined,
        variables: randomVariables(dice),
      };
    }
    return { ...filters[at], exclude: dice.chance(0.3) ? this.someIds(20) : [] };
  }

  someFeed(strategy) {
    const { dice } = this;
    return {
      userId: dice.pick([...userIds, "visitor"]),
      recentItemIds: dice.chance(0.4) ? this.someIds(2) : [],
      where: this.someFilter(),
      options: {
        strategy,
        rescore: dice.chance(0.5),
        includeSeen: dice.chance(0.2),
        beamWidth: dice.pick([1, 8, undefined]),
      },
    };
  }

  isValid({ constraintSets, rule }) {
    return [...constraintSets, ...(rule?.uses ?? [])].every((id) => this.oracle.sets.has(id));
  }

  /** Some writes go straight to the database, as another process's would. */
  async upsert(rows) {
    const count = rows.filter((row) => this.oracle.upsert(row)).length;
    const writing = this.dice.chance(0.5) ? this.api.upsertItems(rows) : upsertItems(this.db, rows);
    expect((await writing).count).toBe(count);
  }

  async editItems(most) {
    const { dice } = this;
    await this.upsert(this.someIds(most).map((id) => ({ id, ...randomPatch(dice, 0.3) })));
    for (const id of this.someIds(2)) {
      const parentId = dice.chance(0.25) ? null : dice.pick(itemIds.slice(0, 12));
      await this.upsert([{ id, parentId, attributes: {} }]);
    }
    const variants = [...this.oracle.items.values()].filter(({ parentId }) => parentId);
    if (variants.length === 0) return;
    const { id, parentId } = dice.pick(variants);
    const move = dice.chance(0.2) && { parentId: null };
    await this.upsert([{ id: dice.pick([id, parentId]), ...move, ...randomPatch(dice, 0.4) }]);
  }

  async deleteItems() {
    const ids = this.someIds(3);
    this.oracle.delete(...ids);
    await (this.dice.chance(0.5) ? this.api.deleteItems(ids) : deleteItems(this.db, ids));
  }

  /** Deletes a product's variants. They come up again, to be blocked, excluded or added elsewhere. */
  async emptyProduct() {
    const { dice, oracle } = this;
    const ids = oracle.variantsOf(dice.pick(itemIds.slice(0, 12))).map(({ id }) => id);
    if (ids.length === 0) return;
    oracle.delete(...ids);
    await this.api.deleteItems(ids);
    this.hotIds = ids;
    await (dice.chance(0.5) ? this.toggleBlock() : this.editSet());
  }

  /** Takes a definition if the server must, and checks that the server did. */
  settle(id, definition, { constraintSet }) {
    const { sets } = this.oracle;
    const reaches = (from) => from === id || (sets.get(from).rule?.uses ?? []).some(reaches);
    const isValid = (definition.rule?.uses ?? []).every((used) => sets.has(used) && !reaches(used));
    expect(constraintSet !== null).toBe(isValid);
    if (!isValid) return;
    const versions = { ...sets.get(id)?.versions, [constraintSet.version]: definition };
    sets.set(id, { ...definition, versions });
    expect(constraintSet.size).toBe(this.oracle.matching({ constraintSets: [id] }).length);
  }

  async defineSet() {
    const { dice, oracle } = this;
    const id = dice.pick(setIds);
    const rule = dice.chance(0.8)
      ? randomRule(dice, { setIds: [...oracle.sets.keys()], itemIds })
      : null;
    const lists = { include: this.someIds(rule ? 10 : 300), exclude: this.someIds(10) };
    const input = { ...lists, enforced: dice.chance(0.15) };
    this.settle(
      id,
      { ...input, rule },
      await this.api.upsertSet(id, { ...input, rule: rule?.text ?? null }),
    );
  }

  async editSet() {
    const id = this.dice.pick(setIds);
    const before = this.oracle.sets.get(id);
    const [include, exclude, reset] = [this.someIds(4), this.someIds(4), this.someIds(20)];
    const result = await this.api.updateSet(id, { include, exclude, reset });
    if (!before) return expect(result.userErrors).toMatchObject([{ code: "NOT_FOUND" }]);
    const less = (ids, ...others) => ids.filter((itemId) => !others.flat().includes(itemId));
    const lists = {
      include: less([...less(before.include, reset), ...include], exclude),
      exclude: [...less(before.exclude, reset, include), ...exclude],
    };
    this.settle(id, { ...before, ...lists }, result);
  }

  async revertSet() {
    const id = this.dice.pick(setIds);
    if (!this.oracle.sets.has(id)) return;
    const [version, definition] = this.dice.pick(Object.entries(this.oracle.sets.get(id).versions));
    this.settle(id, definition, await this.api.revertSet(id, Number(version)));
  }

  async deleteSet() {
    const { sets } = this.oracle;
    const id = this.dice.pick(setIds);
    const isUsed = [...sets.values()].some(({ rule }) => rule?.uses.includes(id));
    expect((await this.api.deleteSet(id)).deletedId).toBe(!isUsed && sets.delete(id) ? id : null);
  }

  async toggleBlock() {
    const { blocked } = this.oracle;
    if (blocked.size > 8) {
      const ids = [...blocked.keys()].slice(0, 5);
      for (const [id, named] of blocked)
        if (ids.includes(id) || ids.includes(named)) blocked.delete(id);
      return this.api.unblock(ids);
    }
    const ids = [...this.someIds(3), this.dice.pick(itemIds.slice(0, 12))];
    for (const id of ids) blocked.set(id, id);
    for (const { id, parentId } of ids.flatMap((named) => this.oracle.variantsOf(named))) {
      if (!blocked.has(id)) blocked.set(id, parentId);
    }
    return this.api.block(ids);
  }

  async recordEvents() {
    const [userId, ids] = [this.dice.pick(userIds), this.someIds(6)];
    const brand = this.dice.pick(["Opi", "Essie", null]);
    const itemIds = [...(this.oracle.users.get(userId)?.itemIds ?? []), ...ids];
    this.oracle.users.set(userId, { itemIds, brand: brand ?? undefined });
    await this.api.recordEvents(ids.map((itemId) => ({ userId, itemId })));
    await this.api.upsertUsers([{ id: userId, attributes: { brand } }]);
  }

  /** To a whole hour, where the items' times lie, or a millisecond beside one. Also backwards. */
  stepClock() {
    const { dice, oracle } = this;
    const hour = Math.round((oracle.nowMs - startMs) / hourMs) + dice.pick([0, 0, 1, 1, 2]);
    oracle.nowMs = startMs + (hour > 6 ? -4 : hour) * hourMs + dice.pick([-1, 0, 0, 1]);
  }

  async restart(withNewModel) {
    await this.api.close();
    if (withNewModel) await trainQuickly(this.db, { seed: Math.ceil(this.dice.between(0, 1000)) });
    this.api = await startServer(this.db, { clock: () => this.oracle.nowMs });
  }
}
