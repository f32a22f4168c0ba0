// Lets other processes, called guests, into a server's embedded database. They connect to a Unix
// socket that only the server's own user can reach.

import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Client, Session } from "./session.js";

/** The name that pg looks for in the folder that it is given as a host. */
const socketName = ".s.PGSQL.5432";
/** The kernel keeps 104 or 108 bytes of a socket's path. */
const longestPathBytes = 100;

const doorOf = (folder: string): string => join(folder, "guests");
const addressOf = (folder: string): string => join(doorOf(folder), "address");

/** The folder of the socket, which pg takes as a host. Undefined unless a server has the data folder. */
export function guestHost(folder: string): string | undefined {
  try {
    return readFileSync(addressOf(folder), "utf8");
  } catch {
    return undefined;
  }
}

export function forgetGuests(folder: string): void {
  rmSync(doorOf(folder), { recursive: true, force: true });
}

/** Starts listening. Returns a function that disconnects all guests and stops. */
export async function admitGuests(folder: string, session: Session): Promise<() => void> {
  mkdirSync(doorOf(folder), { mode: 0o700 });
  const near = join(doorOf(folder), socketName);
  const path =
    Buffer.byteLength(near) <= longestPathBytes
      ? near
      : join(mkdtempSync(join(tmpdir(), "espalier-")), socketName);
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    serve(socket, session);
  });
  await once(server.listen(path), "listening");
  writeFileSync(addressOf(folder), dirname(path));
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
    rmSync(dirname(path), { recursive: true, force: true });
    forgetGuests(folder);
  };
}

function serve(socket: Socket, session: Session): void {
  const client: Client = {
    isGuest: true,
    answer: (bytes) => void socket.write(bytes),
    hangUp: () => void socket.destroy(),
  };
  const requests = new Requests();
  socket.on("data", (piece: Buffer) => {
    const request = requests.add(piece);
    if (request) session.send(client, request);
  });
  socket.on("error", client.hangUp).on("close", () => session.leave(client));
}

/** Joins a socket's pieces into what a client sends before it waits for an answer. */
class Requests {
  private pieces: Buffer[] = [];
  private length = 0;
  private needed = 5;

  add(piece: Buffer): Buffer | undefined {
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length < this.needed) return undefined;
    const bytes = Buffer.concat(this.pieces);
    // A message starts with a letter and its length. The startup message has no letter, so it starts with 0.
    let [end, letter] = [0, ""];
    while (end + 5 <= bytes.length) {
      letter = String.fromCharCode(bytes[end]);
      end += letter === "\0" ? bytes.readUInt32BE(end) : 1 + bytes.readUInt32BE(end + 1);
    }
    const isWhole = end === bytes.length && "\0QSX".includes(letter);
    this.pieces = isWhole ? [] : [bytes];
    this.length = isWhole ? 0 : bytes.length;
    this.needed = isWhole ? 5 : end > bytes.length ? end : end + 5;
    return isWhole ? bytes : undefined;
  }
}
