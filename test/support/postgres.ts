// A real PostgreSQL in a temporary folder, on a Unix socket.

import { Cluster, findProgram } from "../../bench/trials/cluster.js";
import { atEnd } from "./cleanups.js";
import { temporaryFolder } from "./database.js";

/** Where a program is missing, skips the test and says why. In CI that is a failure. */
export function needPostgres({ skip }, ...others) {
  const missing = ["initdb", ...others].find((name) => !findProgram(name));
  if (!missing) return;
  const reason = `This needs PostgreSQL, and there is no ${missing} on the PATH.`;
  if (process.env.CI) throw new Error(reason);
  skip(reason);
}

export function startCluster() {
  const cluster = new Cluster(temporaryFolder());
  atEnd(() => cluster.stop());
  return cluster;
}

/** Gives its URL. */
export function startPostgres() {
  return startCluster().url;
}
