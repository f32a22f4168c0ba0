// The thread that runs PGlite and answers on a Unix socket.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { unpackBlankDatabase } from "./blank.js";
import { openDurablePGlite } from "./durable-pglite.js";

const { folder, socketFolder } = workerData as { folder: string; socketFolder: string };
const files = join(folder, "postgres");

if (!existsSync(files)) await unpackBlankDatabase(files);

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
