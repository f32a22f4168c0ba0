// Tells who a request comes from, in two steps. `identify` looks in this process's copy of the
// keys, so it needs no round trip to the database. `confirm` then checks that the key or token is
// still good, in the same statement as the request's own first read.

import { AccessError } from "../errors.js";
import type { LiveKey } from "../store/config/config.js";
import type { Database } from "../store/database/database.js";
import type { UserHistory } from "../store/events/histories.js";
import { hashOfKey, keyPrefix } from "./keys.js";
import type { Caller } from "./scopes.js";
import type { Tokens } from "./tokens.js";

export interface KeySource {
  config: { keysByHash: Map<string, LiveKey>; keysById: Map<string, LiveKey> };
  /** Brings `config` up to date. */
  read(userId?: string): Promise<UserHistory>;
}

export const unknownCaller =
  'The key or token is missing or wrong. Send it in the header "Authorization: Bearer KEY".';

export class Gate {
  private readonly admin: Caller;

  constructor(
    private readonly db: Database,
    private readonly live: KeySource,
    readonly tokens: Tokens,
    private readonly adminHash: string,
  ) {
    // The ID follows from the key, so replacing the admin key ends the tokens that the old one
    // made.
    this.admin = {
      keyId: `admin-${hashOfKey(adminHash).slice(0, 8)}`,
      name: "admin",
      scopes: ["ADMIN"],
    };
  }

  async identify(authorization: unknown): Promise<Caller | undefined> {
    const secret =
      typeof authorization === "string" ? /^Bearer +(.+)$/i.exec(authorization)?.[1] : undefined;
    if (secret === undefined) return undefined;
    const hash = hashOfKey(secret);
    if (hash === this.adminHash) return this.admin;
    const { limits } = this.db;
    if (!secret.startsWith(keyPrefix)) {
      const token = await this.tokens.open(secret);
      const rate = token && { bucket: token.id, perMinute: limits.tokenRequestsPerMinute };
      return token && { keyId: token.keyId, name: "a user token", scopes: [], rate, token };
    }
    // It may have been made on another replica just now.
    if (!this.live.config.keysByHash.has(hash)) await this.live.read();
    const key = this.live.config.keysByHash.get(hash);
    const rate = key && {
      bucket: key.id,
      perMinute: key.requestsPerMinute ?? limits.keyRequestsPerMinute,
    };
    return key && { keyId: key.id, name: key.name, scopes: key.scopes, rate };
  }

  /** Throws if the key or token was no longer good at this call. For a token, gives its user. */
  async confirm(caller: Caller | undefined): Promise<UserHistory | undefined> {
    const refuse = (message: string): never => {
      throw new AccessError("UNAUTHENTICATED", message);
    };
    if (!caller) return refuse(unknownCaller);
    if (caller === this.admin) return undefined;
    const { keyId, token } = caller;
    if (token && this.db.clock() >= token.expiresMs)
      refuse("The token has expired. Get a new one.");
    const user = await this.live.read(token?.userId);
    if (keyId !== this.admin.keyId && !this.live.config.keysById.has(keyId))
      refuse(token ? "The key that made the token has been revoked." : "The key has been revoked.");
    if (token && user.erasedIn > token.erasures) refuse("The token's user has been erased.");
    return user;
  }
}
