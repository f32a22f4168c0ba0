import { expect, test } from "vitest";
import { runDockerfile } from "../bench/trials/dockerfile.js";
import { atEnd } from "./support/cleanups.js";
import { startEspalier } from "./support/cli.js";
import { temporaryFolder } from "./support/database.js";
import { apiOf, clients } from "./support/server.js";

test("the Dockerfile's steps, on its context alone, give a server that works", {
  timeout: 600_000,
}, async () => {
  const program = await runDockerfile(temporaryFolder());
  const server = startEspalier(["serve", "--port", "0"], { program, cwd: temporaryFolder() });
  atEnd(() => server.child.kill("SIGKILL"));
  const [, key, url] = await server.printed(/Admin key: (\S+).*GraphQL at (\S+)\n/s);
  const api = apiOf(clients["graphql-request"](url, key));
  await api.upsertItems([{ id: "mug" }]);
  expect((await api.recommend({})).ids).toEqual(["mug"]);
  expect((await fetch(new URL("/console/", url))).status).toBe(200);
});
