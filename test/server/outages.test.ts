import { spawnSync } from "node:child_process";
import { test } from "vitest";
import { outages, sitOut } from "../../bench/trials/outages.js";
import { temporaryFolder } from "../support/database.js";
import { needPostgres } from "../support/postgres.js";

function mayMount() {
  const script = 'mount -t tmpfs none "$0" && umount "$0"';
  return spawnSync("sh", ["-c", script, temporaryFolder()]).status === 0;
}

test.concurrent.for(Object.keys(outages))(
  "with %s, requests are answered, health is true, and the server recovers",
  async (kind, context) => {
    const { expect, skip } = context;
    const isDisk = kind.includes("disk");
    needPostgres(context, "pgbouncer", "openssl");
    if (isDisk && !mayMount()) skip("This user may not mount a tmpfs.");
    const { lists, readiness, waitedOut, log } = await sitOut(
      await outages[kind](temporaryFolder()),
      1,
    );
    expect(Object.keys(readiness).join()).toMatch(
      isDisk ? /^200, read-only, The disk is full$/ : /^503, not ready, /,
    );
    expect(lists[isDisk ? "answered" : "refused"]).toBeGreaterThan(0);
    if (isDisk) expect(lists.refused).toBe(0);
    // No request waits for the end of the outage.
    expect(waitedOut).toBe(0);
    expect(log).toMatch(isDisk ? /The disk is full/ : /failed, and will be tried again/);
  },
);
