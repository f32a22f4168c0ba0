import { request } from "node:http";
import { expect, test, vi } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { adminKey, startServer } from "../support/server.js";

const db = await temporaryDatabase();
const limits = { ...db.limits, bodyBytes: 100_000, browserBodyBytes: 1_000 };
const api = await startServer({ ...db, limits });
const body = JSON.stringify({ query: "{ viewer { name } }" }).padEnd(90_000);

/** Sends all but the last byte. */
function begin(isChunked) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${adminKey}` };
  if (!isChunked) headers["Content-Length"] = body.length;
  const sending = request(api.url, { method: "POST", headers, agent: false });
  const state = { finish: () => sending.end(" "), drop: () => sending.destroy() };
  sending.on("error", () => {});
  sending.on("response", (response) => (state.status = response.resume().statusCode));
  sending.write(body.slice(0, -1));
  return state;
}

test.each([false, true])(
  "large bodies wait for room, and small requests go on (chunked: %s)",
  async (isChunked) => {
    const settle = async () => {
      for (let turn = 0; turn < 20; turn++) await api.ask("{ viewer { name } }");
    };
    const [first, second] = [begin(isChunked), begin(isChunked)];
    await settle();
    const third = begin(isChunked);
    third.finish();
    await settle();
    expect(third.status).toBeUndefined();
    first.drop();
    await vi.waitFor(() => expect(third.status).toBe(200), { timeout: 30_000 });
    second.finish();
    await vi.waitFor(() => expect(second.status).toBe(200), { timeout: 30_000 });
  },
);
