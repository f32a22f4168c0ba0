// The search queries that a GPT4Rec model writes for a user.

import { Bitmap } from "../engine/bitmap.js";
import { InputError } from "../errors.js";
import type { Interest } from "../models/ranker.js";
import type { LoadedModel } from "../shop/loaded-models.js";
import type { Database } from "../store/database/database.js";
import { newestModelOfKind } from "../store/models/models.js";
import { liveTasteOf } from "./filter.js";
import type { Recommender } from "./make-list.js";
import { checkFirst, rankOptionsOf } from "./request.js";

const kind = "gpt4rec";
const noItems = { key: "no items", items: new Bitmap(), catalogVersion: 0 };

/** Null if no model writes any. They are those behind a page of `first` items. */
export async function interestsOf(
  db: Database,
  { live, models }: Recommender,
  { userId, first, model: wantedId }: { userId: string; first: number; model?: string | null },
): Promise<Interest[] | null> {
  checkFirst(first, db.limits);
  const { events } = await live.read(userId);
  const id = wantedId ?? (await newestModelOfKind(db, kind, live.activeModelId))?.id;
  if (id === undefined) return null;
  return models.use(id, async (loaded) => {
    const model = loaded as LoadedModel;
    if (model.record.kind !== kind) {
      throw new InputError(
        `The model "${id}" writes no queries. Name one that was trained with --kind ${kind}.`,
      );
    }
    const history = live.constraints.items.listedAs(
      liveTasteOf(live, events).likings.map(({ itemId }) => itemId),
    );
    if (history.length === 0 || first === 0) return [];
    await model.follow();
    const task = {
      eligible: noItems,
      options: rankOptionsOf({}, first, db.limits),
      query: { history, masked: [] },
    };
    const { interests = [] } = await model.rankings.load(task);
    return interests.slice(0, first);
  });
}
