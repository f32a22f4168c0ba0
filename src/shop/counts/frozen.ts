// How the live counts, and the events that they are made from, are frozen for a checkpoint.

import { createHash } from "node:crypto";
import { once } from "es-toolkit/function";
import { hashOfCode, type Recipes, withAllFields } from "../../engine/freezer.js";
import { EventTypes } from "../../store/events/types.js";
import { AgeQueue } from "./age-queue.js";
import { Chains } from "./chains.js";
import { EventRows } from "./event-rows.js";
import { Names } from "./names.js";
import { RecentEvents } from "./recent-events.js";

const codeHash = once(() =>
  hashOfCode(import.meta.url, [".", "../../store/events", "../../engine"]),
);

/** The same events give other counts under other code, types of events or limits. */
export function countsLayout(types: EventTypes, mostEvents: number): string {
  const meanings = [...types.byName.values()]
    .map(({ name, weight, lowestLiking, countsAs }) => [name, weight, lowestLiking, countsAs])
    .sort();
  return createHash("sha256")
    .update(JSON.stringify([codeHash(), mostEvents, meanings]))
    .digest("base64url");
}

/** `types` must be those of the layout. */
export function countsRecipes(types: EventTypes): Recipes {
  return {
    ...withAllFields({ AgeQueue, Chains, EventRows, RecentEvents }),
    EventTypes: { freeze: (value) => value instanceof EventTypes && [], thaw: () => types },
    Names: {
      freeze: (value) =>
        value instanceof Names && [Buffer.from(JSON.stringify(value.all)), value.uses],
      thaw: ([all, uses]: [Buffer, Int32Array<ArrayBuffer>]) =>
        new Names(JSON.parse(all.toString()), uses),
    },
  };
}
