// Kills a server at random moments while clients write, and looks for what it acknowledged.

import { setTimeout } from "node:timers/promises";
import { Random } from "../../src/tensor/random.js";
import { type Server, startCommand, startServer } from "../server.js";
import { recordEvents, type Settings, upsertItems, upsertSet } from "./shop.js";

export interface KillReport {
  acknowledged: number;
  /** In flight at a kill. They may be there or not. */
  cutOff: number;
  lost: string[];
  halfThere: string[];
}

interface Kind {
  write(server: Server, name: string): Promise<unknown>;
  /** How many of the write's rows are there. */
  count(server: Server, name: string): Promise<number>;
}

const rows = 20;
const idsOf = (name: string): string[] =>
  Array.from({ length: rows }, (_, row) => `${name}-${row}`);

async function countFound(server: Server, field: string, name: string): Promise<number> {
  const found = await server.ask<object>(
    `{ ${idsOf(name).map((id, at) => `r${at}: ${field}(id: "${id}") { id }`)} }`,
  );
  return Object.values(found).filter(Boolean).length;
}

const kinds: Kind[] = [
  {
    write: (server, name) =>
      upsertItems(
        server,
        idsOf(name).map((id) => ({ id, title: name })),
      ),
    count: (server, name) => countFound(server, "item", name),
  },
  {
    write: (server, userId) =>
      recordEvents(
        server,
        idsOf(userId).map((itemId) => ({ userId, itemId })),
      ),
    count: async (server, id) =>
      (
        await server.ask<{ user?: { events: { totalCount: number } } }>(
          `{ user(id: "${id}") { events { totalCount } } }`,
        )
      ).user?.events.totalCount ?? 0,
  },
  {
    write: (server, name) =>
      server.ask(
        "mutation ($users: [UserInput!]!) { upsertUsers(users: $users, atomic: true) { userErrors { message } } }",
        {
          users: idsOf(name).map((id) => ({ id })),
        },
      ),
    count: (server, name) => countFound(server, "user", name),
  },
  {
    write: (server, name) => upsertSet(server, name, { include: idsOf(name).slice(1) }),
    async count(server, id): Promise<number> {
      const { set } = await server.ask<{ set?: { included: string[] } }>(
        `{ set: constraintSet(id: "${id}") { included } }`,
      );
      return set ? 1 + set.included.length : 0;
    },
  },
];

export async function killWhileWriting(settings: Settings, kills: number): Promise<KillReport> {
  const random = new Random(1);
  const writes: { kind: Kind; name: string; isAcknowledged: boolean }[] = [];
  const run = Date.now().toString(36);
  for (let kill = 0; kill < kills; kill++) {
    if (kill % 10 === 1) {
      // Besides, while it recovers from the last one.
      const starting = startCommand(["serve", "--port", "0"], settings);
      await setTimeout(500 + random.below(2000));
      await starting.kill();
    }
    const server = await startServer(["serve"], settings);
    // The first write of a process is slow, and kills during it alone would test little.
    const first = { kind: kinds[0], name: `${run}-${writes.length}`, isAcknowledged: true };
    await first.kind.write(server, first.name);
    writes.push(first);
    let isKilled = false;
    const writing = Promise.all(
      [...kinds, ...kinds].map(async (kind) => {
        while (!isKilled) {
          const write = { kind, name: `${run}-${writes.length}`, isAcknowledged: false };
          writes.push(write);
          write.isAcknowledged = await kind.write(server, write.name).then(
            () => true,
            (error) => (isKilled ? false : Promise.reject(error)),
          );
        }
      }),
    );
    await Promise.race([writing, setTimeout(100 + random.below(700))]).finally(() => {
      isKilled = true;
      return server.kill();
    });
    await writing;
  }

  const server = await startServer(["serve"], settings);
  const report: KillReport = { acknowledged: 0, cutOff: 0, lost: [], halfThere: [] };
  for (const { kind, name, isAcknowledged } of writes) {
    const count = await kind.count(server, name);
    report[isAcknowledged ? "acknowledged" : "cutOff"]++;
    if (count > 0 && count < rows) report.halfThere.push(name);
    if (count === 0 && isAcknowledged) report.lost.push(name);
  }
  await server.stop();
  return report;
}
