// Imports events into PostgreSQL, and compares that with COPY of the same rows into the same table.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeLargeShop } from "../large-shop.js";
import { startCommand } from "../server.js";

export async function importAgainstCopy(url: string, eventCount: number): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
  const psql = (command: string): unknown =>
    execFileSync("psql", [url, "-q", "-v", "ON_ERROR_STOP=1", "-c", command]);
  const secondsOf = async (work: () => unknown): Promise<number> => {
    psql("CHECKPOINT");
    const startMs = performance.now();
    await work();
    return (performance.now() - startMs) / 1000;
  };
  try {
    let importSeconds = 0;
    for (const count of [eventCount / 10, eventCount]) {
      if (count === eventCount) psql('TRUNCATE "User", "Event"');
      await writeLargeShop(folder, count / 5);
      importSeconds = await secondsOf(async () => {
        const { peakMegabytes } = await startCommand([
          "import",
          "events",
          join(folder, "events.csv"),
        ]).finish();
        console.log(`${count} events: a peak of ${peakMegabytes} MB`);
      });
    }
    // COPY is given the IDs and the users, which the import has to make.
    const [rows, path] = [
      '"Event" (id, "userId", "itemId", type, "occurredAt", format)',
      join(folder, "rows"),
    ];
    psql(`\\copy ${rows} TO '${path}'`);
    psql('TRUNCATE "Event"');
    const copySeconds = await secondsOf(() => psql(`\\copy ${rows} FROM '${path}'`));
    console.log(
      `The import's rate against COPY's: ${(copySeconds / importSeconds).toFixed(2)}, ${importSeconds.toFixed(0)} s against ${copySeconds.toFixed(0)} s`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
