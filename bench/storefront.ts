// What placements and access cost, and what it costs to refuse an expensive query.
// Usage: npm run bench:storefront -- DATA_FOLDER, a folder that has been imported into and trained,
// whose items have a brand. With DATABASE_URL in its place, it uses that. It adds a set, a placement and a key.

import { residentMegabytes } from "./overload.js";
import { startServer } from "./server.js";
import { interleave, printRatio, type Trial } from "./timing.js";

const storage = process.argv[2] ? ["--data", process.argv[2]] : [];
if (storage.length === 0 && !process.env.DATABASE_URL) throw new Error("Give a data folder.");

const unlimited = { ESPALIER_MAX_TOKEN_REQUESTS_PER_MINUTE: "1000000" };
const server = await startServer(["serve", ...storage], unlimited);
try {
  type Ids = { nodes: { id: string }[] };
  const { users, items } = await server.ask<Record<string, Ids>>(
    "{ users(first: 100) { nodes { id } } items(first: 300) { nodes { id } } }",
  );
  const ids = items.nodes.map(({ id }) => id);
  const { key } = await server.ask<{ key: { secret: string } }>(
    `mutation ($ids: [ID!], $pin: ID!) {
      upsertConstraintSet(id: "bench-new", input: { include: $ids }) { userErrors { message } }
      upsertPlacement(id: "bench", input: {
        quotas: [{ constraintSet: "bench-new", count: 2 }], pins: [{ itemId: $pin, position: 1 }], caps: [{ attribute: "brand", most: 2 }]
      }) { userErrors { message } }
      key: createApiKey(input: { name: "bench ${Date.now()}", scopes: [RECOMMEND], requestsPerMinute: 1000000 }) { secret } }`,
    { ids: ids.slice(1), pin: ids[0] },
  );
  const tokens: string[] = [];
  for (const { id } of users.nodes) {
    const query = "mutation ($id: ID!) { made: createUserToken(input: { userId: $id }) { token } }";
    tokens.push((await server.ask<{ made: { token: string } }>(query, { id })).made.token);
  }

  const listFor =
    (keyOf: (user: number) => string | undefined, placement?: string): Trial =>
    (turn) => {
      const user = turn % users.nodes.length;
      const query =
        "query ($userId: ID, $placement: ID) { recommendations(userId: $userId, placement: $placement) { nodes { id title } } }";
      return () =>
        server.ask(query, { userId: users.nodes[user].id, placement }, { key: keyOf(user) });
    };
  const admin = (): undefined => undefined;
  const times = await interleave(
    {
      plain: listFor(admin),
      placed: listFor(admin, "bench"),
      keyed: listFor(() => key.secret),
      token: listFor((user) => tokens[user]),
    },
    200,
  );
  printRatio("A quota, a pin and a cap, against a plain request", times.placed, times.plain);
  printRatio("A key, against the admin key, which needs no check", times.keyed, times.plain);
  printRatio("A user token, against the admin key", times.token, times.plain);

  const repeated = (count: number, write: (at: number) => string): string =>
    Array.from({ length: count }, (_, at) => write(at)).join(" ");
  const expensive = {
    aliases: `{ ${repeated(30, (at) => `a${at}: recommendations(first: 500) { nodes { id } }`)} }`,
    nesting:
      "{ recommendations(first: 500) { nodes { similar(first: 500) { nodes { similar(first: 500) { nodes { id } } } } } } }",
    fragments: `{ item(id: 1) { ...F0 } } ${repeated(40, (at) => `fragment F${at} on Item { a: parent { ...F${at + 1} } b: parent { ...F${at + 1} } }`)}`,
    repeats: `{ item(id: 1) { ${"id ".repeat(50_000)} } }`,
    brackets: `{ item(id: ${"[".repeat(100_000)}) { id } }`,
  };
  // Each is new, so that no cache answers it.
  const refused =
    (text: string): Trial =>
    (turn) =>
    () =>
      server.ask(`query Q${turn} ${text}`, {}, { key: tokens[0] }).then(
        () => Promise.reject(new Error("It was answered.")),
        (error: Error) => error.message.includes("BAD_USER_INPUT") || Promise.reject(error),
      );
  const trials = Object.fromEntries(
    Object.entries(expensive).map(([name, text]) => [name, refused(text)]),
  );
  const memory: number[] = [];
  for (let pass = 0; pass < 12; pass++) {
    const { plain, ...others } = await interleave<string>({ plain: listFor(admin), ...trials }, 40);
    memory.push(Math.round(await residentMegabytes(server.pid)));
    for (const [name, own] of pass === 0 ? Object.entries(others) : [])
      printRatio(`Refusing ${name}, against a plain request`, own, plain);
  }
  console.log(`Memory after each 1,200 refusals: ${memory.join(", ")} MB`);
} finally {
  await server.stop();
}
