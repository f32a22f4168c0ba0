// User tokens as JWTs. They are encrypted as well as authenticated, since a filter may name private attributes.

import { createHmac } from "node:crypto";
import { EncryptJWT, jwtDecrypt } from "jose";
import { LRUCache } from "lru-cache";
import type { Token } from "./scopes.js";

/** Node takes 16 KB of headers, and many proxies 8. */
export const longestToken = 6_000;

export class Tokens {
  private readonly key: Uint8Array;
  private readonly opened = new LRUCache<string, Token>({
    maxSize: 8_000_000,
    sizeCalculation: (_, text) => text.length,
  });

  constructor(signingSecret: string) {
    this.key = createHmac("sha256", signingSecret).update("user tokens").digest();
  }

  seal(token: Token): Promise<string> {
    return new EncryptJWT({ token })
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .encrypt(this.key);
  }

  /** Undefined for anything that `seal` did not give. Whether it is still good is not checked here. */
  async open(text: string): Promise<Token | undefined> {
    const known = this.opened.get(text);
    // Base64 can spell the same bytes in several ways.
    const isCanonical = (part: string): boolean =>
      Buffer.from(part, "base64url").toString("base64url") === part;
    if (known || text.length > longestToken || !text.split(".").every(isCanonical)) return known;
    const algorithms = {
      keyManagementAlgorithms: ["dir"],
      contentEncryptionAlgorithms: ["A256GCM"],
    };
    const token = (
      await jwtDecrypt<{ token: Token }>(text, this.key, algorithms).catch(() => undefined)
    )?.payload.token;
    if (token) this.opened.set(text, token);
    return token;
  }
}
