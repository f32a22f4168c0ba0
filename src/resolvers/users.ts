// Users.

import { deleteUser } from "../store/users/erasures.js";
import { mergeUsers } from "../store/users/merges.js";
import { readUserData } from "../store/users/user-data.js";
import { countUsers, listUsers, upsertUsers } from "../store/users/users.js";
import { storedList } from "./connection.js";
import { userNamedBy } from "./context.js";
import type { Resolvers } from "./generated/schema.js";
import { refusalOfSize, refused, userErrorsOf } from "./payloads.js";

export const userResolvers: Resolvers = {
  Query: {
    async user(_, { id }, context) {
      await userNamedBy(context, id);
      const account = context.caller.token && (await context.confirm());
      return context.loaders.user.load(account?.userId ?? id);
    },
    userData: (_, { id }, { db, answer }) =>
      answer.loadInTurn(() => readUserData(db, id, (sizeBytes) => answer.expect(sizeBytes))),
    users: storedList("users", listUsers, countUsers),
  },
  Mutation: {
    async upsertUsers(_, { users, atomic }, context) {
      const tooMany = refusalOfSize(context, "users", users);
      if (tooMany) return tooMany;
      const { count, problems } = await upsertUsers(context.db, users, { atomic });
      return { count, userErrors: userErrorsOf(problems, "users") };
    },
    async mergeUsers(_, { from, into }, { db }) {
      const { count, problems } = await mergeUsers(db, from, into);
      return { count, userErrors: userErrorsOf(problems) };
    },
    async deleteUser(_, { id }, { db }) {
      const problem = await deleteUser(db, id);
      return problem ? refused(problem) : { deletedId: id, userErrors: [] };
    },
  },
};
