// The thread that runs PGlite and answers on a Unix socket.

import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { openDurablePGlite } from "./durable-pglite.js";

const { folder, socketFolder } = workerData as { folder: string; socketFolder: string };
const files = join(folder, "postgres");

if (!existsSync(files)) {
  // Made aside and renamed, so a first start that is killed leaves no half-made database.
  const draft = `${files}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft);
  await (await PGlite.create(draft)).close();
  renameSync(draft, files);
}

const pglite = await openDurablePGlite(files);
const server = new PGLiteSocketServer({
  db: pglite,
  path: join(socketFolder, ".s.PGSQL.5432"),
  maxConnections: 2,
});
await server.start();

parentPort?.once("message", async () => {
  await server.stop();
  await pglite.close();
  process.exit(0);
});
parentPort?.postMessage("ready");
