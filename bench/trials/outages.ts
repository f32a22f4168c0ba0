// Takes the database away from a busy server in several ways. Every request must be answered, health
// must tell the truth, and the server must recover by itself.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, statfsSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Server, startServer } from "../server.js";
import { Cluster, startPooler } from "./cluster.js";
import {
  during,
  isUnavailable,
  recommend,
  recordEvents,
  type Settings,
  stock,
  upsertItems,
} from "./shop.js";

interface Outage {
  settings: Settings;
  begin(): void;
  end(): void;
  close(): void;
}

export interface OutageReport {
  slowestAnswerMs: number;
  slowestRecoveryMs: number;
  /** Requests that were sent in the first quarter of an outage, and had no answer by its end. */
  waitedOut: number;
  /** While the outage lasted. */
  lists: { answered: number; refused: number };
  /** What /readyz said near the end of each, and how often. */
  readiness: Record<string, number>;
}

/** Longer than any request may take. */
const outageMs = 12_000;

export const outages: Record<string, (folder: string) => Promise<Outage>> = {
  async "a frozen database"(folder) {
    const cluster = new Cluster(folder);
    return {
      settings: { DATABASE_URL: cluster.url },
      begin: () => cluster.signal("SIGSTOP"),
      end: () => cluster.signal("SIGCONT"),
      close: () => cluster.stop(),
    };
  },
  async "a stopped database behind PgBouncer"(folder) {
    const cluster = new Cluster(folder);
    const { port, stop } = await startPooler(cluster, ["postgres"]);
    return {
      settings: { DATABASE_URL: `postgresql://postgres:secret@127.0.0.1:${port}/postgres` },
      begin: () => cluster.stop(),
      end: () => cluster.start(),
      close(): void {
        stop();
        cluster.stop();
      },
    };
  },
  "a silent network": silentNetwork,
  async "a full disk under PostgreSQL"(folder) {
    const { path, unmount, ...filling } = smallDisk(folder);
    const cluster = new Cluster(folder, join(path, "data"));
    const close = (): void => {
      cluster.stop();
      unmount();
    };
    return { settings: { DATABASE_URL: cluster.url }, ...filling, close };
  },
  async "a full disk under a data folder"(folder) {
    const { path, unmount, ...filling } = smallDisk(folder);
    return { settings: { ESPALIER_DATA: join(path, "data") }, ...filling, close: unmount };
  },
};

/** The connections that were open in the silence stay dead for good, and the server is never told. */
async function silentNetwork(folder: string): Promise<Outage> {
  const cluster = new Cluster(folder);
  const [near, far] = [new Set<Socket>(), new Set<Socket>()];
  let isSilent = false;
  const relay = createServer((client) => {
    near.add(client.on("error", () => {}));
    if (isSilent) return;
    const server = connect(join(folder, ".s.PGSQL.5432")).on("error", () => {});
    far.add(server);
    client.pipe(server).pipe(client);
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  const { port } = relay.address() as AddressInfo;
  return {
    settings: { DATABASE_URL: `postgresql://postgres@127.0.0.1:${port}/postgres` },
    begin(): void {
      isSilent = true;
      for (const socket of [...near, ...far]) socket.unpipe();
    },
    end(): void {
      isSilent = false;
      // As PostgreSQL's keepalives would.
      for (const socket of far) socket.destroy();
    },
    close(): void {
      relay.close();
      for (const socket of near) socket.destroy();
      cluster.stop();
    },
  };
}

/** Only root may mount it. */
function smallDisk(
  folder: string,
): Pick<Outage, "begin" | "end"> & { path: string; unmount(): void } {
  const [path, ballast] = [join(folder, "disk"), join(folder, "disk", "ballast")];
  mkdirSync(path);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=250m", "none", path]);
  return {
    path,
    begin(): void {
      const { bavail, bsize } = statfsSync(path);
      // The database may take some of it meanwhile, which fills the disk all the same.
      execFileSync("sh", [
        "-c",
        `head -c ${bavail * bsize} /dev/zero > "$0" 2> /dev/null; true`,
        ballast,
      ]);
    },
    end: () => rmSync(ballast),
    unmount: () => void execFileSync("umount", ["--lazy", path]),
  };
}

/** Any error but UNAVAILABLE ends it. */
export async function sitOut(
  outage: Outage,
  times: number,
): Promise<OutageReport & { log: string }> {
  const server = await startServer(["serve"], { ...outage.settings, ESPALIER_LOG_LEVEL: "warn" });
  try {
    return { ...(await repeatOutage(server, outage, times)), log: server.log() };
  } finally {
    await server.kill();
    outage.close();
  }
}

async function repeatOutage(server: Server, outage: Outage, times: number): Promise<OutageReport> {
  const { users, items } = await stock(server, { items: 100, users: 50 });
  const lists = { answered: 0, refused: 0 };
  const report: OutageReport = {
    slowestAnswerMs: 0,
    slowestRecoveryMs: 0,
    waitedOut: 0,
    lists,
    readiness: {},
  };
  const requests = [
    (turn: number) => recommend(server, { userId: users[turn % users.length].id }),
    (turn: number) =>
      upsertItems(server, [{ id: `new-${turn}`, description: "Text ".repeat(200) }]),
    (turn: number) => recordEvents(server, [{ userId: `u-${turn}`, itemId: items[0].id }]),
  ];
  /** When each kind of request was last answered without an error. */
  const workedAtMs = requests.map(() => 0);
  let [isOut, earlyUntilMs] = [false, 0];
  const loads = requests.map((request, at) => async (turn: number): Promise<void> => {
    const [startMs, wasOut] = [performance.now(), isOut];
    const hasWorked = await request(turn).then(
      () => true,
      (error) => (isUnavailable(error) ? false : Promise.reject(error)),
    );
    report.slowestAnswerMs = Math.max(report.slowestAnswerMs, performance.now() - startMs);
    if (wasOut && !isOut && startMs < earlyUntilMs) report.waitedOut++;
    if (hasWorked) workedAtMs[at] = startMs;
    if (at === 0 && wasOut && isOut) lists[hasWorked ? "answered" : "refused"]++;
    await setTimeout(100);
  });
  const readiness = async (): Promise<string> => {
    const response = await fetch(`${server.origin}/readyz`);
    const { status, problem } = (await response.json()) as Record<string, string>;
    return [response.status, status, problem?.split(".")[0]].filter(Boolean).join(", ");
  };

  await during(loads, async () => {
    for (let time = 0; time < times; time++) {
      await setTimeout(300);
      outage.begin();
      [isOut, earlyUntilMs] = [true, performance.now() + outageMs / 4];
      await setTimeout(outageMs);
      const said = await readiness();
      report.readiness[said] = (report.readiness[said] ?? 0) + 1;
      isOut = false;
      outage.end();
      const endMs = performance.now();
      while (Math.min(...workedAtMs) < endMs || (await readiness()) !== "200, ready") {
        if (performance.now() > endMs + 60_000) throw new Error(`No recovery:\n${server.log()}`);
        await setTimeout(100);
      }
      report.slowestRecoveryMs = Math.max(report.slowestRecoveryMs, performance.now() - endMs);
    }
  });
  return report;
}
