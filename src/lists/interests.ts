// The search queries that a GPT4Rec model writes for a user.

import { Bitmap } from "../engine/bitmap.js";
import { InputError } from "../errors.js";
import type { Interest } from "../models/serving.js";
import type { LoadedModel } from "../shop/loaded-models.js";
import type { Shop } from "../shop/shop.js";
import { newestModelOfKind } from "../store/models/models.js";
import { liveTasteOf } from "./filter.js";
import { checkFirst, listOptionsOf } from "./request.js";

const kind = "gpt4rec";
const noItems = { key: "no items", items: new Bitmap(), catalogVersion: 0 };

/** Null if no model writes any. They are those behind a page of `first` items. */
export async function interestsOf(
  shop: Shop,
  { userId, first, model: wantedId }: { userId: string; first: number; model?: string | null },
): Promise<Interest[] | null> {
  const { db } = shop;
  checkFirst(first, db.limits);
  const { events } = await shop.read(userId);
  const id = wantedId ?? (await newestModelOfKind(db, kind, shop.catalog.activeModelId))?.id;
  if (id === undefined) return null;
  return shop.models.use(id, async (loaded) => {
    const model = loaded as LoadedModel;
    if (model.record.kind !== kind) {
      throw new InputError(
        `The model "${id}" writes no queries. Name one that was trained with --kind ${kind}.`,
      );
    }
    const history = shop.constraints.items.rootsOf(
      liveTasteOf(shop, events).likings.map(({ itemId }) => itemId),
    );
    if (history.length === 0 || first === 0) return [];
    await model.follow();
    const task = {
      eligible: noItems,
      options: listOptionsOf({}, first, db.limits),
      query: { history, masked: [] },
    };
    const { interests = [] } = await model.client.rankings.load(task);
    return interests.slice(0, first);
  });
}
