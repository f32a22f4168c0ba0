// Times an embedded server's requests while commands work on its data folder.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeLargeShop } from "../large-shop.js";
import { startCommand, startServer } from "../server.js";
import { median } from "../timing.js";
import { during, recommend, recordEvents, type Settings, stock, upsertItems } from "./shop.js";

export async function workBeside(settings: Settings, itemCount: number): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
  const server = await startServer(["serve"], settings);
  try {
    const { users, items } = await stock(server);
    await startCommand(["train", "--set", "epochs=1"], settings).finish();
    await writeLargeShop(folder, itemCount);
    for (const args of [
      ["import", "items", join(folder, "items.csv")],
      ["import", "events", join(folder, "events.csv")],
      ["export", join(folder, "export")],
      ["train", "--set", "epochs=1"],
    ]) {
      const timesMs: number[] = [];
      const timed =
        (request: (turn: number) => Promise<unknown>) =>
        async (turn: number): Promise<void> => {
          const startMs = performance.now();
          await request(turn);
          timesMs.push(performance.now() - startMs);
          await setTimeout(100);
        };
      const loads = [
        timed((turn) =>
          recommend(server, { userId: users[turn % users.length].id, where: { rule: "in_stock" } }),
        ),
        timed((turn) =>
          upsertItems(server, [
            { id: items[turn % items.length].id, attributes: { in_stock: turn % 7 > 0 } },
          ]),
        ),
        timed((turn) => recordEvents(server, [{ userId: `visitor-${turn}`, itemId: items[0].id }])),
      ];
      const startMs = performance.now();
      await during(loads, () => startCommand(args, settings).finish());
      const [seconds, middle, most] = [
        (performance.now() - startMs) / 1000,
        median(timesMs),
        Math.max(...timesMs),
      ].map(Math.round);
      console.log(
        `${args[0]} ${args[0] === "import" ? args[1] : ""}: ${seconds} s; ${timesMs.length} requests, median ${middle} ms, slowest ${most} ms`,
      );
    }
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}
