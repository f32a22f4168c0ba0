// Keeps an embedded server under a mixed load, and reports its memory and its folder's size.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { residentMegabytes } from "../overload.js";
import { startCommand, startServer } from "../server.js";
import { during, recommend, recordEvents, stock, upsertItems, upsertSet } from "./shop.js";

function folderMegabytes(folder: string): number {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return (
    paths.reduce(
      (sum, path) => sum + (statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0),
      0,
    ) /
    2 ** 20
  );
}

/** The shop keeps its size: guests are erased again, and the same items and sets are rewritten. */
export async function soak(folder: string, minutes: number): Promise<void> {
  const settings = { ESPALIER_DATA: folder };
  const server = await startServer(["serve"], settings);
  const { users, items } = await stock(server, { items: 5_000, users: 2_000 });
  await startCommand(["train", "--set", "epochs=1"], settings).finish();
  const itemAt = (turn: number): string => items[(turn * 31) % items.length].id;
  let requests = 0;
  const every =
    (pauseMs: number, request: (turn: number) => Promise<unknown>) =>
    async (turn: number): Promise<void> => {
      await Promise.all([request(turn), setTimeout(pauseMs)]);
      requests++;
    };
  const loads = [
    every(100, (turn) =>
      recommend(server, { userId: users[turn % users.length].id, where: { rule: "in_stock" } }),
    ),
    every(300, (turn) =>
      recommend(server, {
        userId: users[turn % users.length].id,
        // Never the same rule twice, and as wide in the first minute as in the last.
        where: { rule: `price < ${10 + (turn % 100) + turn / 1e6}` },
      }),
    ),
    every(1_000, (turn) => recommend(server, { userId: `guest-${turn % 50}` })),
    every(60, (turn) =>
      upsertItems(server, [
        { id: itemAt(turn), attributes: { in_stock: turn % 7 > 0, counted: turn } },
      ]),
    ),
    every(1_000, (turn) =>
      upsertItems(server, [{ id: itemAt(turn), title: `Renamed tent ${turn}` }]),
    ),
    every(200, (turn) =>
      recordEvents(server, [{ userId: `guest-${turn % 50}`, itemId: itemAt(turn) }]),
    ),
    every(5_000, (turn) =>
      server.ask(`mutation { deleteUser(id: "guest-${turn % 50}") { deletedId } }`),
    ),
    every(5_000, (turn) => upsertSet(server, `set-${turn % 10}`, { rule: `price < ${turn}` })),
  ];
  await during(loads, async () => {
    for (let minute = 1; minute <= minutes; minute++) {
      await setTimeout(60_000);
      const [memory, size] = [await residentMegabytes(server.pid), folderMegabytes(folder)].map(
        Math.round,
      );
      console.log(
        `Minute ${minute}: ${requests} requests, ${memory} MB of memory, ${size} MB in the folder`,
      );
    }
  }).finally(server.stop);
}
