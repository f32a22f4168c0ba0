import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { buildSchema, isSpecifiedScalarType } from "graphql";
import { expect, test, vi } from "vitest";
import { defaultLimits } from "../../src/limits.js";
import { log } from "../../src/log.js";
import { listen } from "../../src/server/http.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

const db = await temporaryDatabase();
const api = await startServer(db);
const schema = buildSchema(readFileSync("schema.graphql", "utf8"));
const statusOf = async (path, base = api.url) => (await fetch(new URL(path, base))).status;

test("everything in the schema has a description", () => {
  const parts = Object.values(schema.getTypeMap())
    .filter((type) => !type.name.startsWith("__") && !isSpecifiedScalarType(type))
    .flatMap((type) => [
      type,
      ...Object.values(type.getFields?.() ?? {}),
      ...(type.getValues?.() ?? []),
    ])
    .flatMap((part) => [part, ...(part.args ?? [])]);
  expect(parts.length).toBeGreaterThan(300);
  expect(parts.filter(({ description }) => !description).map(({ name }) => name)).toEqual([]);
});

test("a server is alive from its start, and ready once it can answer", async () => {
  const starting = await listen({ host: "127.0.0.1", port: 0 }, defaultLimits);
  const statuses = await Promise.all(
    ["/healthz", "/readyz", "/graphql"].map((path) => statusOf(path, starting.url)),
  );
  await starting.close();
  expect(statuses).toEqual([200, 503, 503]);
  expect([await statusOf("/healthz"), await statusOf("/readyz")]).toEqual([200, 200]);
});

test("the explorer page loads nothing from another host, and holds no key", async () => {
  const page = await (await fetch(api.url, { headers: { Accept: "text/html" } })).text();
  const markup = page.replace(/(<script[^>]*>).*?<\/script>/gs, "$1");
  expect(markup).toContain("<title>Espalier</title>");
  expect(markup.match(/(src|href)=["']?(https?:)?\/\/|url\(["']?https?:/g)).toBeNull();
  expect(page).toContain("Bearer YOUR_KEY");
});

test("a body past the limit is refused with the limit's name", async () => {
  const small = await startServer({ ...db, limits: { ...db.limits, bodyBytes: 1000 } });
  const response = await fetch(small.url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ query: " ".repeat(1000) }),
  });
  expect(response.status).toBe(413);
  expect((await response.json()).errors[0].message).toBe(
    "The request's body is past the limit of 1000 bytes (ESPALIER_MAX_BODY_BYTES).",
  );
});

test("a fault in the database goes to the log and not to the client, and ends readiness", async () => {
  const logged = vi.spyOn(log, "error").mockImplementation(() => {});
  await db.pool.query('ALTER TABLE "User" RENAME TO "Gone"');
  expect(await api.failure('{ user(id: "a") { id } }')).toBe(
    "INTERNAL_SERVER_ERROR: The server failed to answer. Its log has the cause.",
  );
  expect(logged.mock.calls[0][0].err.message).toContain("does not exist");
  expect(await statusOf("/readyz")).toBe(503);
  await db.pool.query('ALTER TABLE "Gone" RENAME TO "User"');
  expect(await statusOf("/readyz")).toBe(200);
});

test("a connection that never sends a request does not hold up a shutdown", async () => {
  const other = await startServer(db);
  const silent = connect(new URL(other.url).port, "127.0.0.1");
  await once(silent, "connect");
  await other.ask("{ __typename }");
  const [[hadError]] = await Promise.all([once(silent.resume(), "close"), other.close()]);
  expect([hadError, silent.bytesRead]).toEqual([false, 0]);
}, 30_000);
