// PostgreSQL as a company may have it: behind PgBouncer and TLS, with odd defaults, and with roles
// that own a schema and have no other right.

import { type Cluster, type Pooler, runSql, startPooler } from "./cluster.js";

export const roles = ["shop_1", "shop_2"];

const oddDefaults = [
  ...["default_transaction_isolation = 'repeatable read'", "DateStyle = 'SQL, DMY'"],
  ...["bytea_output = 'escape'", "extra_float_digits = -3", "standard_conforming_strings = off"],
  ...["IntervalStyle = 'iso_8601'", "lock_timeout = '1ms'", "synchronous_commit = off"],
];

export async function startCompany(cluster: Cluster): Promise<Pooler> {
  await runSql(
    cluster.url,
    "REVOKE CREATE, TEMPORARY ON DATABASE postgres FROM PUBLIC",
    "REVOKE ALL ON SCHEMA public FROM PUBLIC",
    ...roles.flatMap((role) => [
      `CREATE ROLE ${role} LOGIN`,
      ...oddDefaults.map((setting) => `ALTER ROLE ${role} SET ${setting}`),
    ]),
  );
  return startPooler(cluster, roles);
}

/** Makes a schema as an administrator would, and gives the URL of a shop in it. */
export async function addShop(
  administrator: string,
  port: number,
  role: string,
  schema: string,
): Promise<string> {
  await runSql(administrator, `CREATE SCHEMA "${schema}" AUTHORIZATION ${role}`);
  return `postgresql://${role}:secret@127.0.0.1:${port}/postgres?sslmode=require&schema=${encodeURIComponent(schema)}`;
}
