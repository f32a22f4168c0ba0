// A real server in this process, and the two clients that tests talk to it with.

import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQLClient } from "graphql-request";
import { trainModel } from "../../src/recommend/training.js";
import { listen } from "../../src/server/http.js";
import { openService } from "../../src/server/service.js";
import { atEnd } from "./database.js";

export const adminKey = "the-key-of-the-tests";

/** Each gives a function from a query and its variables to `{ data, errors }`. */
export const clients = {
  "graphql-request"(url, key = adminKey) {
    const headers = { Authorization: `Bearer ${key}` };
    const client = new GraphQLClient(url, { headers, errorPolicy: "all" });
    // It throws on a status of 400, which a query that fails validation has.
    return (query, variables) =>
      client.rawRequest(query, variables).catch((error) => error.response ?? Promise.reject(error));
  },
  "Apollo Client"(url, key = adminKey) {
    const link = new HttpLink({ uri: url, headers: { Authorization: `Bearer ${key}` } });
    const client = new ApolloClient({ link, cache: new InMemoryCache() });
    return async (text, variables) => {
      const options = { variables, errorPolicy: "all", fetchPolicy: "network-only" };
      const { data, error } = await (/^\s*mutation/.test(text)
        ? client.mutate({ ...options, mutation: gql(text) })
        : client.query({ ...options, query: gql(text) }));
      return { data, errors: error && (error.errors ?? [error]) };
    };
  },
};

export function apiOf(send) {
  /** The data; any error fails the test. */
  async function ask(query, variables) {
    const { data, errors } = await send(query, variables);
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }
  /** The payload of a mutation with these arguments, each given as [type, value]. */
  async function mutate(name, args, fields = "") {
    const entries = Object.entries(args);
    const { result } = await ask(
      `mutation (${entries.map(([key, [type]]) => `$${key}: ${type}`)}) {
        result: ${name}(${entries.map(([key]) => `${key}: $${key}`)}) {
          userErrors { code path message } ${fields}
        }
      }`,
      Object.fromEntries(entries.map(([key, [, value]]) => [key, value])),
    );
    return result;
  }
  const ids = (values) => ["[ID!]!", values];
  const setFields = "constraintSet { version size }";
  return {
    send,
    ask,
    mutate,
    /** The code and message of the one error that a query gives. */
    async failure(query, variables) {
      const { errors = [] } = await send(query, variables);
      return errors.map(({ extensions, message }) => `${extensions.code}: ${message}`).join("\n");
    },
    upsertItems: (items) => mutate("upsertItems", { items: ["[ItemInput!]!", items] }, "count"),
    deleteItems: (values) => mutate("deleteItems", { ids: ids(values) }, "count"),
    block: (values) =>
      mutate("blockItems", { ids: ids(values), reason: ["String!", "Recall"] }, "count unknownIds"),
    unblock: (values) => mutate("unblockItems", { ids: ids(values) }, "count"),
    upsertUsers: (users) => mutate("upsertUsers", { users: ["[UserInput!]!", users] }, "count"),
    recordEvents: (events) =>
      mutate("recordEvents", { events: ["[EventInput!]!", events] }, "count"),
    upsertSet: (id, input, expectedVersion) =>
      mutate(
        "upsertConstraintSet",
        {
          id: ["ID!", id],
          input: ["ConstraintSetInput!", input],
          expectedVersion: ["Int", expectedVersion],
        },
        setFields,
      ),
    updateSet: (id, { include, exclude, reset }) =>
      mutate(
        "updateConstraintSetItems",
        {
          id: ["ID!", id],
          include: ["[ID!]", include],
          exclude: ["[ID!]", exclude],
          reset: ["[ID!]", reset],
        },
        setFields,
      ),
    revertSet: (id, version) =>
      mutate("revertConstraintSet", { id: ["ID!", id], version: ["Int!", version] }, setFields),
    deleteSet: (id) => mutate("deleteConstraintSet", { id: ["ID!", id] }, "deletedId"),
    async recommend(variables) {
      const { recommendations: page } = await ask(recommendations, variables);
      return { ...page, ...page.pageInfo, ids: page.edges.map(({ node }) => node.id) };
    },
    async matches(where) {
      const query =
        "query ($where: ItemFilter) { items(where: $where, first: 500) { nodes { id } } }";
      return (await ask(query, { where })).items.nodes.map(({ id }) => id);
    },
  };
}

export const recommendations = `
  query ($userId: ID, $recentItemIds: [ID!], $where: ItemFilter, $options: RecommendationOptions,
      $first: Int! = 10, $after: String) {
    recommendations(userId: $userId, recentItemIds: $recentItemIds, where: $where,
        options: $options, first: $first, after: $after) {
      eligibleCount
      model { id }
      pageInfo { hasNextPage endCursor }
      edges { rank score source node { id } }
    }
  }`;

export async function startServer(db, options = {}) {
  const http = await listen({ host: "127.0.0.1", port: 0 }, db.limits);
  const service = await openService(db, { adminKey, ...options });
  http.serve(service);
  let closing = null;
  const close = () => {
    closing ??= http.close().then(service.close);
    return closing;
  };
  atEnd(close);
  const url = `${http.url}/graphql`;
  return { url, close, ...apiOf(clients["graphql-request"](url)) };
}

export function trainQuickly(db, { seed = 1, epochs = 1, activate = true } = {}) {
  return trainModel(db, { kind: "generative", settings: { seed, epochs }, activate });
}
