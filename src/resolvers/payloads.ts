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

type Written = { problems: Problem[]; catalogVersion: number };
type CatalogPayload = { userErrors: UserError[]; catalogVersion: string };
type Refusal = CatalogPayload & { count: number };

export function refused(problem: Problem, argument?: string): { userErrors: UserError[] } {
  return { userErrors: userErrorsOf([problem], argument) };
}

/** The same, for a payload that also has a count or the catalog's version. */
export async function refusal({ db }: Context, problem: Problem): Promise<Refusal> {
  return { ...refused(problem), count: 0, catalogVersion: String(await headVersion(db)) };
}

/** Undefined unless the argument has too many rows. */
export function refusalOfSize(
  context: Context,
  argument: string,
  { length }: unknown[],
): Promise<Refusal> | undefined {
  const what = `The number of ${argument}`;
  const problem = checkSize([argument], what, length, context.db.limits, "rowsPerMutation");
  return problem && refusal(context, problem);
}

/** Of a write to the catalog, once this server has taken it in. */
export async function payloadOf<Result extends Written>(
  context: Context,
  writing: Promise<Result>,
  argument?: string,
): Promise<Omit<Result, keyof Written> & CatalogPayload> {
  const { problems, catalogVersion, ...rest } = await writing;
  const userErrors = userErrorsOf(problems, argument);
  return { ...rest, userErrors, catalogVersion: await followed(context, catalogVersion) };
}

/** Takes in a committed write, so that the next request finds that work done. */
export async function followed({ shop }: Context, catalogVersion: number): Promise<string> {
  // The write stands whatever happens here, and a request catches up by itself.
  await shop.takeIn(catalogVersion).catch((err) => log.warn({ err }, "Taking in a write failed"));
  return String(catalogVersion);
}
