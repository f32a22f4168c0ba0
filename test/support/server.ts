// A real server in this process, and the two clients that tests talk to it with.

import { GraphQLClient } from "graphql-request";
import { createClient } from "graphql-ws";
import WebSocket from "ws";
import { listen } from "../../src/server/http.js";
import { openService } from "../../src/server/service.js";
import { trainModel } from "../../src/training/train-model.js";
import { atEnd } from "./cleanups.js";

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
    // It is slow to load, and few test files use it.
    const loading = import("@apollo/client").then(
      ({ ApolloClient, gql, HttpLink, InMemoryCache }) => {
        const link = new HttpLink({ uri: url, headers: { Authorization: `Bearer ${key}` } });
        return { gql, client: new ApolloClient({ link, cache: new InMemoryCache() }) };
      },
    );
    return async (text, variables) => {
      const { gql, client } = await loading;
      const options = { variables, errorPolicy: "all", fetchPolicy: "network-only" };
      const { data, error } = await (/^\s*mutation/.test(text)
        ? client.mutate({ ...options, mutation: gql(text) })
        : client.query({ ...options, query: gql(text) }));
      return { data, errors: error && (error.errors ?? [error]) };
    };
  },
};

/** Like the clients above, and `subscribe` gives an iterator of such results. */
export function socketClient(url, key = adminKey) {
  const client = createClient({
    url: url.replace("http", "ws"),
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${key}` },
    retryAttempts: 0,
    lazyCloseTimeout: 60_000,
  });
  atEnd(() => client.terminate());
  const subscribe = (query, variables) => client.iterate({ query, variables });
  const refusal = (error) => {
    if (Array.isArray(error)) return { errors: error };
    return {
      errors: [
        {
          message: error.reason,
          extensions: { code: error.code === 4403 ? "UNAUTHENTICATED" : error.code },
        },
      ],
    };
  };
  async function send(query, variables) {
    const results = subscribe(query, variables);
    const result = await results.next().then(({ value }) => value, refusal);
    await results.return();
    return result;
  }
  return Object.assign(send, { subscribe });
}

let keyCount = 0;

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
    upsertPlacement: (id, input, expectedVersion) =>
      mutate(
        "upsertPlacement",
        {
          id: ["ID!", id],
          input: ["PlacementInput!", input],
          expectedVersion: ["Int", expectedVersion],
        },
        "placement { version }",
      ),
    createKey: (scopes, more) =>
      mutate(
        "createApiKey",
        { input: ["ApiKeyInput!", { name: `${scopes.join(" ")} ${++keyCount}`, scopes, ...more }] },
        "secret apiKey { id }",
      ),
    createToken: (input) =>
      mutate("createUserToken", { input: ["UserTokenInput!", input] }, "token"),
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
      $first: Int! = 10, $after: String, $placement: ID, $draft: DraftInput) {
    recommendations(userId: $userId, recentItemIds: $recentItemIds, where: $where,
        options: $options, first: $first, after: $after, placement: $placement, draft: $draft) {
      requestId
      arm
      heldOut
      eligibleCount
      model { id }
      pageInfo { hasNextPage endCursor }
      edges { rank score source quota node { id } }
    }
  }`;

export async function startServer(db, { clock, env = {}, ...options } = {}) {
  const http = await listen({ host: "127.0.0.1", port: 0 }, db.limits, env);
  const service = await openService(clock ? { ...db, clock } : db, { adminKey, ...options });
  http.serve(service);
  let closing = null;
  const close = () => {
    closing ??= http.close().then(service.close);
    return closing;
  };
  atEnd(close);
  const url = `${http.url}/graphql`;
  const as = (key) => apiOf(clients["graphql-request"](url, key));
  return { url, close, as, ...as(adminKey) };
}

export function trainQuickly(db, { seed = 1, epochs = 1, activate = true } = {}) {
  return trainModel(db, { kind: "generative", settings: { seed, epochs }, activate });
}
