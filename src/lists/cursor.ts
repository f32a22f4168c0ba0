// A feed's cursor: the items shown so far, by their permanent numbers, signed together with the
// request. It needs no state on the server, so it outlives changes, models and restarts.

import { createHmac, timingSafeEqual } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { InputError } from "../errors.js";
import type { Feed } from "./request.js";

const signatureBytes = 16;

export class FeedCursors {
  private key?: Buffer;

  constructor(
    private readonly secret: string,
    private readonly feed: Feed,
  ) {}

  write(shown: number[]): string {
    const body = Buffer.alloc(4 * shown.length);
    for (const [at, item] of shown.entries()) body.writeUInt32BE(item, 4 * at);
    return Buffer.concat([this.sign(body), body]).toString("base64url");
  }

  read(cursor: string): number[] {
    const bytes = Buffer.from(cursor, "base64url");
    const [signature, body] = [bytes.subarray(0, signatureBytes), bytes.subarray(signatureBytes)];
    // Node's decoder skips what is not base64, so the text is compared too.
    const isWhole = body.length > 0 && bytes.toString("base64url") === cursor;
    if (!isWhole || !timingSafeEqual(signature, this.sign(body))) {
      throw new InputError(
        "The cursor is damaged, or comes from a request with other arguments. Only first may change between pages; leave out after to start again.",
      );
    }
    return Array.from({ length: body.length / 4 }, (_, at) => body.readUInt32BE(4 * at));
  }

  private sign(body: Buffer): Buffer {
    this.key ??= createHmac("sha256", this.secret).update(describe(this.feed)).digest();
    return createHmac("sha256", this.key).update(body).digest().subarray(0, signatureBytes);
  }
}

/** The same text whether an argument is left out, null or empty, and in any order of keys. */
function describe(feed: Feed): string {
  const { userId, recentItemIds, similarTo, text, by, placement, where, options } = feed;
  const itemIds = [...new Set(feed.itemIds)].sort();
  // The first two kinds are told apart by `similarTo`, and the cursors of release 0.1 name none.
  const kind = feed.kind === "forYou" || feed.kind === "similar" ? undefined : feed.kind;
  const given = (record?: object | null): object =>
    Object.fromEntries(Object.entries(record ?? {}).filter(([, value]) => !isBlank(value)));
  return stringify([
    given({
      kind,
      userId,
      recentItemIds,
      similarTo,
      itemIds,
      text,
      by,
      days: feed.days,
      placement,
    }),
    given(where),
    given(options),
  ]);
}

function isBlank(value: unknown): boolean {
  return value == null || (typeof value === "object" && Object.keys(value).length === 0);
}
