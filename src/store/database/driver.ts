// What the embedded database and PostgreSQL each give to `Database`, which says what it is for.

import type pg from "pg";
import type { Health } from "./health.js";

export interface Driver {
  pool: pg.Pool;
  promptPool?: pg.Pool;
  followingPool?: pg.Pool;
  schema?: string;
  /** True if no pooler stands before the server. One may not keep a named statement. */
  isDirect?: boolean;
  isGuest: boolean;
  health: Health;
  checkDisk?(): Promise<void>;
  share?(): Promise<void>;
  /** Called once the pools have ended. */
  stop?(): Promise<void>;
}
