// The state of the shop, and of the processes that serve it.

import { readStatus } from "../store/status.js";
import type { Resolvers } from "./generated/schema.js";

export const statusResolvers: Resolvers = {
  Query: { status: (_, __, { db }) => readStatus(db) },
  Process: { catalogVersion: ({ catalogVersion }) => String(catalogVersion) },
};
