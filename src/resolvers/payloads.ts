// Turns the result of a write into a mutation's payload.

import { shortened } from "../errors.js";
import { log } from "../log.js";
import { headVersion } from "../store/database/change-log.js";
import type { Problem } from "../store/inputs.js";
import { checkSize, within } from "../store/validation.js";
import type { Context } from "./context.js";
import type { UserError } from "./generated/schema.js";

/** A message may quote a bad ID, and a path a bad name, of any length. */
export const userErrorResolvers = {
  message: ({ message }: UserError): string => shortened(message),
  path: ({ path }: UserError): string[] => path.map(shortened),
};

export function userErrorsOf(problems: Problem[], argument?: string): UserError[] {
  return problems
    .map((problem) => (argument ? within(argument, problem) : problem))
    .map(({ path, ...rest }) => ({ ...rest, path: path.map(String) }));
}

/** The payload that refuses a mutation, with nothing changed. */
export async function refusal(
  { db }: Context,
  problem: Problem,
): Promise<{ count: number; catalogVersion: string; userErrors: UserError[] }> {
  const catalogVersion = String(await headVersion(db));
  return { count: 0, catalogVersion, userErrors: userErrorsOf([problem]) };
}

export function tooManyRows(
  { db }: Context,
  argument: string,
  rows: unknown[],
): Problem | undefined {
  return checkSize(
    [argument],
    `The number of ${argument}`,
    rows.length,
    db.limits,
    "rowsPerMutation",
  );
}

/** Takes in a committed write, so that the next request finds that work done. */
export async function followed({ shop }: Context, catalogVersion: number): Promise<string> {
  // The write stands whatever happens here, and a request catches up by itself.
  await shop.takeIn(catalogVersion).catch((err) => log.warn({ err }, "Taking in a write failed"));
  return String(catalogVersion);
}
