// A real PostgreSQL in a temporary folder, on a Unix socket.

import { execFileSync } from "node:child_process";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { atEnd } from "./cleanups.js";
import { temporaryFolder } from "./database.js";

const debian = "/usr/lib/postgresql";
const programs = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...(existsSync(debian) ? readdirSync(debian).map((major) => join(debian, major, "bin")) : []),
].find((folder) => existsSync(join(folder, "initdb")));

/** Where PostgreSQL is missing, skips the test and says why. In CI that is a failure. */
export function needPostgres({ skip }) {
  if (programs) return;
  const reason = "PostgreSQL is not installed: there is no initdb on the PATH.";
  if (process.env.CI) throw new Error(reason);
  skip(reason);
}

const controls = new Map();

/** Stops it as a crash would. Gives what starts it again. */
export function stopPostgres(url) {
  controls.get(url).stop();
  return controls.get(url).start;
}

/** Gives its URL. */
export function startPostgres() {
  const folder = temporaryFolder();
  // PostgreSQL refuses to run as root.
  const nobody = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (nobody) chownSync(folder, nobody.uid, nobody.gid);
  const run = (name, ...args) =>
    execFileSync(join(programs, name), ["-D", join(folder, "data"), ...args], {
      ...nobody,
      cwd: folder,
    });
  run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  // Far from UTC, so that code that depends on the server's zone fails.
  const settings = `-k ${folder} -c listen_addresses='' -c timezone=Pacific/Chatham`;
  const start = () => run("pg_ctl", "start", "-l", join(folder, "log"), "-o", settings);
  const stop = () => run("pg_ctl", "stop", "-m", "immediate");
  start();
  atEnd(stop);
  const url = `postgresql://postgres@localhost/postgres?host=${folder}`;
  controls.set(url, { start, stop });
  return url;
}
