// A request's latency with each stored model against the active one's, and whether a slow one delays it.
// Usage: npm run bench:kinds -- DATA_FOLDER, or DATABASE_URL in its place. Train the other kinds
// there first, with --no-activate.

import { startServer } from "./server.js";
import { interleave, printRatio, type Trial } from "./timing.js";

const storage = process.argv[2] ? ["--data", process.argv[2]] : [];
if (storage.length === 0 && !process.env.DATABASE_URL) throw new Error("Give a data folder.");

const server = await startServer(["serve", ...storage]);
const { users, models } = await server.ask<
  Record<string, { nodes: { id: string; kind: string; active: boolean }[] }>
>("{ users(first: 500) { nodes { id } } models { nodes { id kind active } } }");

// Each request is for another user, since GPT4Rec remembers its latest queries.
const turns = new Map<string | undefined, number>();
function nextUser(model?: string): string {
  const turn = turns.get(model) ?? 0;
  turns.set(model, turn + 1);
  return users.nodes[turn % users.nodes.length].id;
}

const requestsTo = (model?: string) => () => (): Promise<unknown> =>
  server.ask(
    `query ($userId: ID, $model: ID) {
        recommendations(userId: $userId, options: { model: $model }) { nodes { id title } } }`,
    { userId: nextUser(model), model },
  );

try {
  for (const { id, kind } of models.nodes.filter(({ active }) => !active)) {
    const { other, usual } = await interleave({ other: requestsTo(id), usual: requestsTo() }, 30);
    printRatio(`${kind} ${id}, against the active model`, other, usual);

    let queued: Promise<unknown> = Promise.resolve();
    const behind =
      (count: number): Trial =>
      async () => {
        await queued;
        const others = Array.from({ length: count }, () => requestsTo(id)()());
        queued = Promise.all(others);
        await Promise.race([...others, ...(count === 0 ? [undefined] : [])]);
        return requestsTo()();
      };
    const { busy, calm } = await interleave({ busy: behind(8), calm: behind(0) }, 5);
    await queued;
    printRatio("  The active model while 7 of those wait, against none", busy, calm);
  }
} finally {
  await server.stop();
}
