// Keys and user tokens.

import { randomUUID } from "node:crypto";
import { createKey } from "../access/keys.js";
import { has, type Scope, type Token } from "../access/scopes.js";
import { longestToken } from "../access/tokens.js";
import { RuleError } from "../constraints/rules/rule-error.js";
import { problemOf } from "../lists/placements/problems.js";
import { filterOf } from "../lists/request.js";
import { countKeys, listKeys, revokeKey } from "../store/config/keys.js";
import type { Problem } from "../store/inputs.js";
import { checkId, checkSize, invalid, notFound } from "../store/validation.js";
import { storedList } from "./connection.js";
import type { Context } from "./context.js";
import type { Resolvers, UserTokenInput } from "./generated/schema.js";
import { followed, refused } from "./payloads.js";

async function tokenOf(
  { db, shop, caller }: Context,
  { userId, where: given, expiresInSeconds = 3600 }: UserTokenInput,
): Promise<Token | Problem> {
  const problem =
    checkId(["userId"], userId, db.limits) ??
    (expiresInSeconds < 1 ? invalid(["expiresInSeconds"], "Give a number above 0.") : undefined) ??
    checkSize(
      ["expiresInSeconds"],
      "expiresInSeconds",
      expiresInSeconds,
      db.limits,
      "tokenSeconds",
    );
  if (problem) return problem;
  const { erasures } = await shop.read();
  const token = {
    id: randomUUID(),
    keyId: caller.keyId,
    userId,
    erasures,
    expiresMs: db.clock() + 1000 * expiresInSeconds,
  };
  if (!given) return token;
  try {
    const where = { ...filterOf(given, db.limits), exclude: given.exclude ?? undefined };
    // A key that may not read private attributes must not probe them through a token's filter either.
    const guard = has(caller, "READ")
      ? undefined
      : { privateNames: shop.config.privateNames, mayReadUser: true };
    const { rules } = shop.constraints.bind({ ...where, guard, isEnforced: false });
    if (!rules.some(({ rule }) => rule.references.some(({ kind }) => kind === "anchor")))
      return { ...token, where };
    return {
      code: "INVALID_RULE",
      path: ["where", "rule"],
      message: "A token's rule cannot have $anchor, which its holder chooses.",
    };
  } catch (error) {
    return problemOf(error, error instanceof RuleError ? ["where", "rule"] : ["where"]);
  }
}

export const accessResolvers: Resolvers = {
  Query: {
    viewer: (_, __, { caller: { name, scopes, token } }) => ({
      name,
      scopes: scopes as Scope[],
      userId: token?.userId,
    }),
    apiKeys: storedList("keys", listKeys, countKeys),
  },
  Mutation: {
    async createApiKey(_, { input, idempotencyKey }, context) {
      const made = await createKey(context.db, input, idempotencyKey);
      if ("problem" in made) return refused(made.problem, "input");
      await followed(context, made.catalogVersion);
      return { ...made, userErrors: [] };
    },
    async revokeApiKey(_, { id }, context) {
      const { isFound, catalogVersion } = await revokeKey(context.db, id);
      await followed(context, catalogVersion);
      if (isFound) return { revokedId: id, userErrors: [] };
      // Without the ID, which may be a secret that was given by mistake.
      return refused(notFound(["id"], "No key has this ID. List them with the apiKeys query."));
    },
    async createUserToken(_, { input }, context) {
      const made = await tokenOf(context, input);
      if ("code" in made) return refused(made, "input");
      const token = await context.gate.tokens.seal(made);
      if (token.length <= longestToken)
        return { token, expiresAt: new Date(made.expiresMs), userErrors: [] };
      const message = `The token would have ${token.length} characters, and a header can hold ${longestToken}. Save the filter as a constraint set.`;
      return refused({ code: "TOO_LARGE", path: ["input", "where"], message });
    },
  },
};
