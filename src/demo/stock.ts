// Puts the generated shop into a database, with a few constraint sets and a query to try.

import { upsertSet } from "../catalog/constraint-sets.js";
import type { Database } from "../catalog/database.js";
import { recordEvents } from "../catalog/events.js";
import { countItemsEver, findItems, upsertItems } from "../catalog/items.js";
import { upsertUsers } from "../catalog/users.js";
import { InputError } from "../errors.js";
import type { Shop } from "./shop.js";

const sets = [
  { id: "in-stock", description: "What can ship today.", rule: "in_stock", uses: [] },
  {
    id: "gifts",
    description: "Small presents.",
    rule: "SET('in-stock') AND price <= 30",
    uses: ["in-stock"],
  },
];

export async function stockShop(db: Database, { items, users, events }: Shop): Promise<void> {
  const isDemo =
    (
      await findItems(
        db,
        items.map(({ id }) => id),
      )
    ).length > 0;
  if (!isDemo && (await countItemsEver(db)) > 0) {
    throw new InputError(
      "This database holds a shop already, and the demo would add its own to it. Choose an empty folder with --data, or unset DATABASE_URL and ESPALIER_DATA.",
    );
  }
  await upsertItems(db, items);
  await upsertUsers(db, users);
  await recordEvents(db, events);
  for (const { id, description, rule, uses } of sets) {
    await upsertSet(db, id, { description, rule: { text: rule, uses } });
  }
}

export function exampleQuery({ users }: Shop): string {
  return `{
  user(id: "${users[0].id}") {
    events(first: 3) { nodes { item { title } } }
    recommendations(where: { constraintSets: ["in-stock"], rule: "price <= 100" }, first: 5) {
      eligibleCount
      edges { rank source node { title price: attribute(name: "price") } }
    }
  }
}
`;
}
