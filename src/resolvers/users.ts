// Users.

import { userFor } from "../access/scopes.js";
import { deleteUser, mergeUsers } from "../catalog/erasures.js";
import { countUsers, listUsers, upsertUsers } from "../catalog/users.js";
import { likeText, paginate, textKey } from "./connection.js";
import type { Resolvers } from "./generated/schema.js";
import { refusal, tooManyRows, userErrorsOf } from "./payloads.js";

export const userResolvers: Resolvers = {
  Query: {
    user: (_, { id }, { loaders, caller }) => loaders.user.load(userFor(caller, id) as string),
    users: (_, { search, ...page }, { db }) =>
      paginate(page, db.limits, {
        name: "users",
        key: textKey,
        keyOf: ({ id }) => id,
        read: (take, after) => listUsers(db, take, after, likeText(search, db.limits)),
        count: () => countUsers(db, likeText(search, db.limits)),
      }),
  },
  Mutation: {
    async upsertUsers(_, { users, atomic }, context) {
      const tooMany = tooManyRows(context, "users", users);
      if (tooMany) return refusal(context, tooMany);
      const { count, problems } = await upsertUsers(context.db, users, { atomic });
      return { count, userErrors: userErrorsOf(problems, "users") };
    },
    async mergeUsers(_, { from, into }, { db }) {
      const { count, problems } = await mergeUsers(db, from, into);
      return { count, userErrors: userErrorsOf(problems) };
    },
    async deleteUser(_, { id }, { db }) {
      if (await deleteUser(db, id)) return { deletedId: id, userErrors: [] };
      return {
        userErrors: [{ code: "NOT_FOUND", path: ["id"], message: `There is no user "${id}".` }],
      };
    },
  },
};
