// Users.

import { deleteUser } from "../store/users/erasures.js";
import { mergeUsers } from "../store/users/merges.js";
import { readUserData } from "../store/users/user-data.js";
import { countUsers, listUsers, upsertUsers } from "../store/users/users.js";
import { likeText, paginate, textKey } from "./connection.js";
import type { Resolvers } from "./generated/schema.js";
import { refusal, tooManyRows, userErrorsOf } from "./payloads.js";
import { userNamedBy } from "./token-user.js";

export const userResolvers: Resolvers = {
  Query: {
    async user(_, { id }, context) {
      await userNamedBy(context, id);
      const account = context.caller.token && (await context.confirm());
      return context.loaders.user.load(account?.userId ?? id);
    },
    userData: (_, { id }, { db, answer }) =>
      answer.loadInTurn(() => readUserData(db, id, (sizeBytes) => answer.expect(sizeBytes))),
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
      const problem = await deleteUser(db, id);
      return problem ? { userErrors: userErrorsOf([problem]) } : { deletedId: id, userErrors: [] };
    },
  },
};
