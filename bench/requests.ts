// Lists a second against another build's plain pages of items, and a page of four lists against one.
// Usage: npm run bench:requests -- SHOP OTHER_CHECKOUT OTHER_SHOP. Each shop is a data folder or a
// PostgreSQL URL, and both hold the same items. The first is trained, and its items have a price.

import { resolve } from "node:path";
import { perSecond, printPairs } from "./load.js";
import { idsIn, settingsOf, startServer } from "./server.js";
import { interleave, printRatio } from "./timing.js";

const [shop, other, otherShop] = process.argv.slice(2);
if (!otherShop) throw new Error("Give a shop, a built checkout, and a shop of that checkout's.");
const [warmingRounds, rounds] = [3, 5];

const server = await startServer(["serve"], settingsOf(shop));
const otherServer = await startServer(
  ["serve"],
  settingsOf(otherShop),
  resolve(other, "dist/cli/main.js"),
);
const users = await idsIn(server, "users");
let turn = 0;

/** Each filter makes one list, for the next user. */
function pageOf(...rules: (string | undefined)[]): () => Promise<unknown> {
  const lists = rules.map((rule, at) => {
    const where = rule === undefined ? "" : `, where: { rule: "${rule}" }`;
    return `list${at}: recommendations(userId: $userId${where}, options: { strategy: BEAM }) { nodes { id title } }`;
  });
  const query = `query ($userId: ID) { ${lists.join(" ")} }`;
  return () => server.ask(query, { userId: users[turn++ % users.length] });
}

try {
  const [one, four] = [
    pageOf(undefined),
    pageOf(undefined, "price < 8", "price >= 8 AND price < 20", "price >= 20"),
  ];
  const listItems = (): Promise<unknown> =>
    otherServer.ask("{ items(first: 10) { nodes { id title } } }");
  const rates: [number, number][] = [];
  for (let round = 0; round < warmingRounds + rounds; round++)
    rates.push([await perSecond(one), await perSecond(listItems)]);
  printPairs("Lists against pages of items", "a second", rates.slice(warmingRounds));
  const timesMs = await interleave({ one: () => one, four: () => four }, 150);
  printRatio("A page of four lists, against one", timesMs.four, timesMs.one);
} finally {
  await Promise.all([server.stop(), otherServer.stop()]);
}
