// A real PostgreSQL in a folder, and a PgBouncer before it. Both listen on this machine alone.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import pg from "pg";

const debian = "/usr/lib/postgresql";
/** Neither program runs as root. */
const nobody = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

export function findProgram(name: string): string | undefined {
  return [
    ...(process.env.PATH ?? "").split(delimiter),
    ...(existsSync(debian) ? readdirSync(debian).map((major) => join(debian, major, "bin")) : []),
    "/usr/sbin",
  ]
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

export async function runSql(url: string, ...statements: string[]): Promise<object[]> {
  const client = new pg.Client(url);
  await client.connect();
  let rows: object[] = [];
  try {
    for (const statement of statements) ({ rows } = await client.query(statement));
    return rows;
  } finally {
    await client.end();
  }
}

export class Cluster {
  /** Of its administrator, over a Unix socket. */
  readonly url: string;

  /** Its log is always in `folder`. Its tables are there too, unless `data` is another place. */
  constructor(
    readonly folder: string,
    readonly data = join(folder, "data"),
  ) {
    this.url = this.urlOf("postgres");
    if (nobody)
      for (const path of [folder, join(data, "..")]) chownSync(path, nobody.uid, nobody.gid);
    const options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
    this.run("initdb", "-D", data, "--waldir", join(folder, "wal"), ...options);
    this.start();
  }

  urlOf(database: string, user = "postgres"): string {
    return `postgresql://${user}@localhost/${database}?host=${this.folder}`;
  }

  start(): void {
    // Far from UTC, so that code that depends on the server's zone fails.
    const settings = `-k ${this.folder} -c listen_addresses='' -c timezone=Pacific/Chatham`;
    this.run("pg_ctl", "start", "-D", this.data, "-l", join(this.folder, "log"), "-o", settings);
  }

  /** As a crash would. */
  stop(): void {
    this.run("pg_ctl", "stop", "-D", this.data, "-m", "immediate");
  }

  /** SIGSTOP freezes it with its sockets open, and SIGCONT thaws it. */
  signal(signal: NodeJS.Signals): void {
    const pid = Number.parseInt(readFileSync(join(this.data, "postmaster.pid"), "utf8"), 10);
    process.kill(pid, signal);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    // The shell goes on past a child that has ended meanwhile.
    spawnSync("sh", ["-c", `kill -s ${signal.slice(3)} ${children.join(" ")}`]);
  }

  run(name: string, ...args: string[]): void {
    execFileSync(findProgram(name) ?? name, args, { ...nobody, cwd: this.folder, stdio: "pipe" });
  }
}

export interface Pooler {
  port: number;
  /** Self-signed, for the name localhost. */
  certificate: string;
  stop(): void;
}

/** In transaction mode, and with TLS only. */
export async function startPooler(cluster: Cluster, users: string[]): Promise<Pooler> {
  const path = (name: string): string => join(cluster.folder, name);
  const port = await freePort();
  cluster.run(
    "openssl",
    ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"],
    ...["-subj", "/CN=localhost", "-keyout", path("key.pem"), "-out", path("certificate.pem")],
  );
  writeFileSync(path("users"), users.map((user) => `"${user}" "secret"\n`).join(""));
  writeFileSync(
    path("pgbouncer.ini"),
    `[databases]
* = host=${cluster.folder}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${path("users")}
pool_mode = transaction
max_client_conn = 500
server_login_retry = 1
client_tls_sslmode = require
client_tls_key_file = ${path("key.pem")}
client_tls_cert_file = ${path("certificate.pem")}
`,
  );
  const child = spawn(findProgram("pgbouncer") ?? "pgbouncer", [path("pgbouncer.ini")], {
    ...nobody,
  });
  await new Promise<void>((up, failed) => {
    let said = "";
    child.stderr.on("data", (text) => {
      said = `${said}${text}`.slice(-2_000);
      if (said.includes("process up")) up();
    });
    child.on("error", failed).on("exit", () => failed(new Error(said)));
  });
  return { port, certificate: path("certificate.pem"), stop: () => void child.kill("SIGKILL") };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}
