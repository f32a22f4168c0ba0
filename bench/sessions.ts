// Measures lists for anonymous sessions, in the split of the SR-GNN paper.
// Usage: npm run bench:sessions -- DATA_FOLDER SHOP_FOLDER. The first holds test.csv. The second is a
// data folder into which items.csv and events.csv have been imported, with a trained model or none.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { chunk, groupBy } from "es-toolkit/array";
import { mean } from "es-toolkit/math";
import { makeList } from "../src/lists/make-list.js";
import { Shop } from "../src/shop/shop.js";
import { openDatabase } from "../src/store/database/database.js";

const [data, folder] = process.argv.slice(2);
if (!folder) throw new Error("Give the folder that holds test.csv, and a shop's data folder.");
const cutoff = 20;
const clicks: { user_id: string; item_id: string }[] = parse(readFileSync(join(data, "test.csv")), {
  columns: true,
});
const questions = Object.values(groupBy(clicks, (click) => click.user_id)).flatMap((session) => {
  const ids = session.map((click) => click.item_id);
  return ids.slice(1).map((wanted, at) => ({ recentItemIds: ids.slice(0, at + 1), wanted }));
});

const db = await openDatabase({ folder });
const shop = await Shop.open(db);
const ranks: number[] = [];
for (const some of chunk(questions, 256)) {
  const rankOf = async ({ recentItemIds, wanted }: (typeof some)[number]): Promise<number> => {
    const { entries } = await makeList(shop, {
      recentItemIds,
      options: { includeSeen: true },
      first: cutoff,
    });
    return entries.findIndex(({ item }) => shop.constraints.items.idOf(item) === wanted) + 1;
  };
  ranks.push(...(await Promise.all(some.map(rankOf))));
}
const [recall, mrr] = [mean(ranks.map(Math.sign)), mean(ranks.map((rank) => rank && 1 / rank))];
console.log(
  `${ranks.length} questions: Recall@${cutoff} ${recall.toFixed(4)}, MRR@${cutoff} ${mrr.toFixed(4)}`,
);
await shop.close();
await db.close();
