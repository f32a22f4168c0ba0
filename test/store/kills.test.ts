import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { killWhileWriting } from "../../bench/trials/kills.js";
import { temporaryFolder } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";

async function expectNothingLost(settings) {
  const { acknowledged, cutOff, ...faults } = await killWhileWriting(settings, 3);
  expect(faults).toEqual({ lost: [], halfThere: [] });
  expect(Math.min(acknowledged, cutOff)).toBeGreaterThan(0);
}

test("kill -9 during writes loses nothing that was acknowledged, in the embedded database", () =>
  expectNothingLost({ ESPALIER_DATA: temporaryFolder() }));

test("kill -9 during writes loses nothing that was acknowledged, on PostgreSQL", (context) => {
  needPostgres(context);
  return expectNothingLost({ DATABASE_URL: startPostgres() });
});

test("a full disk is named as the cause, and the data opens once there is room", ({ skip }) => {
  const [disk, files] = [temporaryFolder(), temporaryFolder()];
  const rows = Array.from({ length: 200_000 }, (_, row) => `user-${row},item-${row}`);
  writeFileSync(join(files, "events.csv"), `user,item\n${rows.join("\n")}`);
  writeFileSync(join(files, "items.csv"), "id\nkept");
  // A disk of its own, which is gone with the shell.
  const script = `mount -t tmpfs -o size=150m none "$1" || exit 77
    export ESPALIER_DATA="$1/data"; espalier() { "${process.execPath}" dist/cli/main.js "$@"; }
    espalier import items "$2/items.csv" > /dev/null 2>&1
    cat /dev/zero > "$1/ballast" 2> /dev/null; truncate -s -3M "$1/ballast"
    espalier import events "$2/events.csv" > /dev/null; echo "status $?" >&2
    rm "$1/ballast"; espalier status --json`;
  const { status, stdout, stderr, error } = spawnSync(
    "unshare",
    ["-rm", "sh", "-c", script, "sh", disk, files],
    { encoding: "utf8" },
  );
  if (error || status === 77 || stderr.startsWith("unshare:"))
    skip("This user may not mount a tmpfs with unshare.");
  expect(stderr).toMatch(
    /\nThe disk is full. Every acknowledged write is kept: free some space, then try again.\nstatus 1\n$/,
  );
  expect(JSON.parse(stdout).items).toBe(1);
});
