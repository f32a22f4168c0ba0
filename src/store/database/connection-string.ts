// Reads DATABASE_URL as psql and Prisma do. A parameter that would have no effect is refused.

import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import type { ClientConfig } from "pg";
import { didYouMean, InputError } from "../../errors.js";

export interface ConnectionString {
  /** The ways to connect, to be tried in this order: with TLS, without, or both. */
  attempts: ClientConfig[];
  schema?: string;
  connectionLimit?: number;
  poolTimeoutMs?: number;
  /** How long the first connection may take. */
  connectTimeoutMs?: number;
  /** How long the database may be silent. */
  patienceMs?: number;
}

type Parameters = Record<string, string | undefined>;

/** pg reads these from the URL by itself. */
const passedOn = [
  ...["host", "port", "user", "password", "options", "sslnegotiation"],
  ...["application_name", "fallback_application_name"],
];
const readHere = [
  ...["dbname", "schema", "connection_limit", "pool_timeout", "connect_timeout", "socket_timeout"],
  ...["ssl", "sslmode", "sslaccept", "sslrootcert", "sslcert", "sslkey", "sslidentity"],
  ...["sslpassword", "channel_binding", "keepalives", "keepalives_idle", "target_session_attrs"],
];
/** What these ask for is so anyway: no statement is prepared by name, and text is UTF-8. */
const alwaysMet = ["pgbouncer", "statement_cache_size", "client_encoding", "uselibpqcompat"];

/** Whether each attempt uses TLS. */
const attemptsByMode: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  "no-verify": [true],
  "verify-ca": [true],
  "verify-full": [true],
};

const modeBySsl: Parameters = { true: "require", 1: "require", false: "disable", 0: "disable" };

export function readConnectionString(text: string, environment = process.env): ConnectionString {
  const [, address, query = ""] = /^([^?]*)(?:\?(.*))?$/s.exec(text.trim()) as string[];
  checkAddress(address);
  const given: Parameters = Object.fromEntries(new URLSearchParams(query));
  checkNames(given);
  const forDriver = new URLSearchParams([...new URLSearchParams(query)].filter(isPassedOn));
  const base = given.dbname
    ? address.replace(/(\/\/[^/]*).*/, `$1/${encodeURI(given.dbname)}`)
    : address;
  const config: ClientConfig = {
    connectionString: `${base}?${forDriver}`,
    fallback_application_name: "espalier",
    enableChannelBinding: given.channel_binding !== "disable",
    keepAlive: given.keepalives !== "0",
    keepAliveInitialDelayMillis: 1000 * (countIn(given, "keepalives_idle") ?? 10),
  };
  const tls: Parameters = {
    sslmode: given.ssl ? modeBySsl[given.ssl] : environment.PGSSLMODE,
    sslrootcert: environment.PGSSLROOTCERT,
    sslcert: environment.PGSSLCERT,
    sslkey: environment.PGSSLKEY,
    ...given,
  };
  // As in psql, a Unix socket never has TLS.
  const isSocket = given.host?.startsWith("/") || /(\/\/|@)%2f/i.test(address);
  const [poolTimeout, connectTimeout, socketTimeout] = ["pool", "connect", "socket"].map((name) =>
    countIn(given, `${name}_timeout`),
  );
  return {
    attempts: (isSocket ? [false] : tlsAttempts(tls)).map((ssl) => ({ ...config, ssl })),
    schema: given.schema || undefined,
    connectionLimit: countIn(given, "connection_limit") || undefined,
    poolTimeoutMs: poolTimeout && 1000 * poolTimeout,
    connectTimeoutMs: connectTimeout && 1000 * connectTimeout,
    patienceMs: socketTimeout ? 1000 * socketTimeout : undefined,
  };
}

function isPassedOn([name]: [string, string]): boolean {
  return passedOn.includes(name);
}

/** No message quotes the address, since it holds a password. */
function checkAddress(address: string): void {
  if (!/^postgres(ql)?:\/\//.test(address))
    throw new InputError("DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST/NAME.");
  if (/\/\/(.*@)?[^/@]*,[^/@]*(\/[^@]*)?$/.test(address)) {
    throw new InputError(
      "DATABASE_URL names several hosts. Give the one address that always leads to the primary.",
    );
  }
  if (address.includes("#") || !URL.canParse(address.replace("@/", "@host/"))) {
    throw new InputError(
      "DATABASE_URL is not a URL. In a password, write / as %2F, ? as %3F and # as %23.",
    );
  }
}

function checkNames(given: Parameters): void {
  const known = [...passedOn, ...readHere, ...alwaysMet];
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(
      `DATABASE_URL has the parameter "${unknown}", which Espalier cannot obey.${didYouMean(unknown, known) || " Leave it out."}`,
    );
  }
  checkChoice(given, "ssl", Object.keys(modeBySsl));
  checkChoice(given, "sslaccept", ["strict", "accept_invalid_certs"]);
  checkChoice(given, "channel_binding", ["disable", "prefer", "require"]);
  // A standby is refused in any case.
  checkChoice(given, "target_session_attrs", ["any", "read-write", "primary"]);
}

function checkChoice(given: Parameters, name: string, choices: string[]): void {
  const value = given[name];
  if (value === undefined || choices.includes(value)) return;
  throw new InputError(`DATABASE_URL has ${name}=${value}. Use one of: ${choices.join(", ")}.`);
}

function countIn(given: Parameters, name: string): number | undefined {
  const value = given[name];
  if (value === undefined) return undefined;
  if (/^\d{1,6}$/.test(value)) return Number(value);
  throw new InputError(`DATABASE_URL has ${name}=${value}. Give a whole number.`);
}

function tlsAttempts(given: Parameters): (ConnectionOptions | false)[] {
  checkChoice(given, "sslmode", Object.keys(attemptsByMode));
  const { sslcert, sslkey, sslidentity, sslpassword } = given;
  // To Prisma, sslcert is the authority. To psql it is the client's own, which comes with a key.
  const authority = given.sslrootcert ?? (sslkey ? undefined : sslcert);
  const mode = modeOf(given);
  const isOwnAuthority = authority !== undefined && authority !== "system";
  if (mode === "verify-ca" && !isOwnAuthority)
    throw new InputError("DATABASE_URL has sslmode=verify-ca, which needs sslrootcert=FILE.");
  const isLenient = mode === "no-verify" || given.sslaccept === "accept_invalid_certs";
  const options: ConnectionOptions = {
    ca: isOwnAuthority ? readNamedFile(authority) : undefined,
    cert: sslkey && sslcert ? readNamedFile(sslcert) : undefined,
    key: sslkey ? readNamedFile(sslkey) : undefined,
    pfx: sslidentity ? readNamedFile(sslidentity) : undefined,
    passphrase: sslpassword,
    rejectUnauthorized: mode.startsWith("verify") || (isOwnAuthority && !isLenient),
    ...(mode === "verify-full" ? {} : { checkServerIdentity: () => undefined }),
  };
  return attemptsByMode[mode].map((usesTls) => usesTls && options);
}

function modeOf({ sslmode, sslaccept, sslrootcert, channel_binding }: Parameters): string {
  if (sslmode === "disable") return sslmode;
  if (sslaccept === "strict" || sslrootcert === "system") return "verify-full";
  return sslmode ?? (channel_binding === "require" ? "require" : "prefer");
}

function readNamedFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InputError(
      `DATABASE_URL names a file that cannot be read (${(error as Error).message}).`,
    );
  }
}
