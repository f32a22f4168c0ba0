// The thread that runs PGlite. It is sent a port for each of its own process's connections.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { unpackBlankDatabase } from "./blank.js";
import { openDurablePGlite } from "./durable-pglite.js";
import { admitGuests, forgetGuests } from "./guests.js";
import { type Client, Session } from "./session.js";
import { keepUp } from "./upkeep.js";

const upkeepEveryMs = 1_000;

const folder = workerData as string;
const files = join(folder, "postgres");
forgetGuests(folder);
if (!existsSync(files)) await unpackBlankDatabase(files);
const die = (): void => void setImmediate(() => process.exit(1));
const session = new Session(await openDurablePGlite(files), die);
let sendGuestsAway = (): void => {};

const upkeep = setTimeout(async () => {
  await session.between(async (pglite) => {
    if (session.isRefusingWrites) return;
    await keepUp(pglite, folder).catch(async ({ severity }: { severity?: string }) => {
      // A lesser failure is tried again. After a panic this keeps the session, so no statement follows.
      if (severity === "PANIC") await new Promise(die);
    });
  });
  upkeep.refresh();
}, upkeepEveryMs);

function serve(port: MessagePort): void {
  const client: Client = {
    isGuest: false,
    answer: (bytes) => port.postMessage(bytes, [bytes.buffer]),
    hangUp: () => port.close(),
  };
  // The previous connection's prepared statements have the names that this one is about to use.
  void session.between((pglite) => pglite.exec("DEALLOCATE ALL"));
  port.on("message", (request: Uint8Array) => session.send(client, request));
  port.on("close", () => session.leave(client));
}

parentPort?.on("message", async (message: MessagePort | "full" | "roomy" | "share" | "stop") => {
  if (message === "full" || message === "roomy") {
    const isFull = message === "full";
    if (isFull !== session.isRefusingWrites) await session.refuseWrites(isFull);
  } else if (message === "share") {
    sendGuestsAway = await admitGuests(folder, session);
    parentPort?.postMessage("shared");
  } else if (message === "stop") {
    sendGuestsAway();
    await session.between(async (pglite) => {
      await pglite.close();
      process.exit(0);
    });
  } else serve(message);
});
parentPort?.postMessage("ready");
