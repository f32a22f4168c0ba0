// Puts the generated shop into a database, with new arrivals, constraint sets and placements.

import { InputError } from "../errors.js";
import { applyConfig } from "../lists/placements/config-apply.js";
import { readConstraints } from "../shop/live-catalog.js";
import { commandLine } from "../store/author.js";
import { countItemsEver, findItems, upsertItems } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { recordEvents } from "../store/events/record.js";
import type { ItemInput } from "../store/inputs.js";
import { countModels } from "../store/models/models.js";
import { upsertUsers } from "../store/users/users.js";
import { dayMs } from "./catalog.js";
import { withPicture } from "./pictures.js";
import { generateShop, type Shop } from "./shop.js";
import { trafficDays } from "./traffic.js";

const config = {
  constraintSets: {
    "in-stock": { description: "What can ship today.", rule: "in_stock" },
    gifts: { description: "Small presents.", rule: "SET('in-stock') AND price <= 30" },
    "new-this-week": {
      description: "Arrivals that nobody has bought yet.",
      rule: "published >= NOW - 7d",
    },
    outdoors: {
      description: "For the summer campaign.",
      rule: "category IN ('Camping', 'Cycling', 'Garden')",
    },
  },
  placements: {
    home: {
      description: "The home page: in stock, two new items in ten, and not all of one brand.",
      where: { constraintSets: ["in-stock"] },
      quotas: [{ constraintSet: "new-this-week", count: 2, every: 10 }],
      caps: [{ attribute: "brand", most: 4 }],
    },
    "product-page": {
      description: "Beside a product. It tests whether gifts should move up.",
      where: { constraintSets: ["in-stock"] },
      arms: [
        { name: "plain", weight: 1 },
        { name: "gifts-first", weight: 1, boosts: [{ constraintSet: "gifts", factor: 3 }] },
      ],
    },
  },
};
const [arrivalCount, hourMs] = [60, 3_600_000];

/** A shop that is stocked already stays as it is, with whatever has been edited since. */
export async function stockShop(db: Database, { items, users, events }: Shop): Promise<void> {
  const ids = items.map(({ id }) => id);
  const isDemo = (await findItems(db, ids)).length > 0;
  if (isDemo && (await hasFinished(db))) return;
  if (!isDemo && (await countItemsEver(db)) > 0) {
    throw new InputError(
      "This database holds a shop already, and the demo would add its own to it. Choose an empty folder with --data, or unset DATABASE_URL and ESPALIER_DATA.",
    );
  }
  await upsertItems(db, [...items, ...arrivals(db.clock())].map(withPicture));
  await upsertUsers(db, users);
  await recordEvents(db, events);
  const constraints = await readConstraints(db);
  // The placements have been there for as long as they have had traffic.
  const then = { ...db, clock: () => db.clock() - trafficDays * dayMs };
  const [problem] = (await applyConfig(then, constraints, config, { author: commandLine }))
    .problems;
  if (problem) throw new InputError(problem.message);
}

/** The configuration comes last. A set leaves no trace once it is deleted, but a model comes later still. */
async function hasFinished(db: Database): Promise<boolean> {
  return (await countModels(db)) > 0 || (await readConstraints(db)).sets.byId.size > 0;
}

function arrivals(nowMs: number): ItemInput[] {
  return generateShop({ seed: 2, items: arrivalCount, users: 0 }).items.map((item, at) => ({
    ...item,
    id: `${item.id}-new`,
    attributes: {
      ...(item.attributes as object),
      published: new Date(nowMs - at * hourMs).toISOString(),
    },
  }));
}
