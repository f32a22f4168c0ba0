// Which user a request speaks for.

import { AccessError } from "../errors.js";
import type { Context } from "./context.js";

/** A token speaks for its own user, whether the request names them, the account that they were merged into, or nobody. */
export async function userNamedBy(
  { caller: { token }, confirm }: Context,
  given: string | null | undefined,
): Promise<string | undefined> {
  if (!token) return given ?? undefined;
  if (given != null && given !== token.userId && given !== (await confirm())?.userId)
    throw new AccessError("FORBIDDEN", "The token is for another user.");
  return given ?? token.userId;
}
