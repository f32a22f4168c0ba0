// Step 1 of a list: what is asked, once the placement, its arm and the cursor have had their say.

import { checkLimit } from "../limits.js";
import type { Reading } from "../shop/follower.js";
import type { Shop } from "../shop/shop.js";
import { plainKindOf } from "./controls.js";
import { FeedCursors } from "./cursor.js";
import { type ListKind, type ListKindName, listKinds } from "./kinds.js";
import { applyPlacement, type Placed } from "./placements/resolve.js";
import {
  checkDays,
  checkFirst,
  type ListOptions,
  listOptionsOf,
  type PageRequest,
} from "./request.js";

export interface Plan extends Placed {
  kind: ListKind & { name: string };
  /** The user's history and attributes. */
  reading: Reading;
  /** Null if there is none. */
  modelId: string | null;
  options: ListOptions;
  /** The items of the earlier pages, in order. */
  shown: number[];
  /** How many more items the feed may hold before its depth limit. */
  room: number;
  cursors: FeedCursors;
}

export async function planList(shop: Shop, given: PageRequest): Promise<Plan> {
  const { limits, clock } = shop.db;
  checkFirst(given.first, limits);
  checkDays(given);
  checkLimit("The length of text", given.text?.length ?? 0, limits, "textLength");
  const reading = await shop.read(given.userId ?? undefined);
  if (given.text != null) await shop.words.catchUp();
  const { request, arm, phaseId, layout } = applyPlacement(shop, given, clock());
  // By what the caller gave, so that a feed goes on after its placement has changed.
  const cursors = new FeedCursors(shop.signingSecret, given);
  const shown = given.after == null ? [] : cursors.read(given.after);
  checkLimit("The next item's rank", shown.length + 1, limits, "feedDepth");
  const room = limits.feedDepth - shown.length;
  const name = (given.kind ?? "forYou") as ListKindName;
  const plainKind = plainKindOf(name, request);
  return {
    request,
    arm,
    phaseId,
    layout: given.isUnarranged ? undefined : layout,
    kind: { name, ...(plainKind ?? listKinds[name]) },
    reading: given.givenEvents ? { ...reading, events: given.givenEvents } : reading,
    modelId:
      given.hasNoModel || plainKind ? null : (request.options?.model ?? shop.catalog.activeModelId),
    options: listOptionsOf(request, Math.min(given.first, room), limits),
    shown,
    room,
    cursors,
  };
}
