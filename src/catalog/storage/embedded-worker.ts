// The thread that runs PGlite. It is sent a port for each connection, one at a time, and then "stop".

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { unpackBlankDatabase } from "./blank.js";
import { openDurablePGlite } from "./durable-pglite.js";

const files = join(workerData as string, "postgres");
if (!existsSync(files)) await unpackBlankDatabase(files);
const pglite = await openDurablePGlite(files);

async function serve(port: MessagePort): Promise<void> {
  // PGlite has a single session, in which the last connection may have left these behind.
  await pglite.exec("ROLLBACK; DEALLOCATE ALL");
  port.on("message", async (request: Uint8Array) => {
    // As a stream, which PGlite does not parse for itself. Each piece is a view of its memory.
    const pieces: Uint8Array[] = [];
    const onRawData = (piece: Uint8Array): void => void pieces.push(piece.slice());
    // The files are written as it runs, so there is nothing to sync afterwards.
    await pglite.execProtocolRawStream(request, { syncToFs: false, onRawData });
    const response = new Uint8Array(Buffer.concat(pieces));
    port.postMessage(response, [response.buffer]);
  });
}

parentPort?.on("message", async (message: MessagePort | "stop") => {
  if (message !== "stop") return serve(message);
  await pglite.close();
  process.exit(0);
});
parentPort?.postMessage("ready");
