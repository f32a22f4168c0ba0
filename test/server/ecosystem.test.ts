import { createHash } from "node:crypto";
import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { relayStylePagination } from "@apollo/client/utilities";
import { ApolloGateway, IntrospectAndCompose, RemoteGraphQLDataSource } from "@apollo/gateway";
import { ApolloServer } from "@apollo/server";
import { startStandaloneServer } from "@apollo/server/standalone";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { auditServer } from "graphql-http";
import { expect, test, vi } from "vitest";
import { upsertSet } from "../../src/store/catalog/constraint-sets.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryDatabase } from "../support/database.js";
import { adminKey, socketClient, startServer } from "../support/server.js";

const db = await temporaryDatabase();
const api = await startServer(db, { env: { ESPALIER_USER_TYPE: "Shopper" } });
await api.upsertItems([..."abcde"].map((id) => ({ id, title: id })));
await api.recordEvents([{ userId: "bea", itemId: "a" }]);

test("a gateway composes Espalier with a shop's subgraph, and answers across both", async () => {
  const typeDefs = gql`
    extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])
    type Query { user(name: String!): Shopper, page: PageInfo }
    type PageInfo { number: Int }
    type Shopper @key(fields: "id") { id: ID!, name: String! }
    type Product @key(fields: "id") { id: ID!, picture: String! }
    input ItemFilter { colour: String! }`;
  const resolvers = {
    Query: { user: (_, { name }) => ({ id: name.toLowerCase(), name }) },
    Product: { picture: ({ id }) => `${id}.jpg` },
  };
  const shop = new ApolloServer({ schema: buildSubgraphSchema({ typeDefs, resolvers }) });
  const { url } = await startStandaloneServer(shop, { listen: { host: "127.0.0.1", port: 0 } });
  const { token } = await api.createToken({ userId: "bea", where: { exclude: ["b"] } });
  const subgraphs = [
    { name: "shop", url },
    { name: "espalier", url: api.url.replace("graphql", "subgraph") },
  ];
  class WithToken extends RemoteGraphQLDataSource {
    willSendRequest({ request }) {
      request.http.headers.set("authorization", `Bearer ${token}`);
    }
  }
  const gateway = new ApolloServer({
    gateway: new ApolloGateway({
      supergraphSdl: new IntrospectAndCompose({ subgraphs }),
      buildService: (service) => new WithToken(service),
    }),
  });
  atEnd(() => Promise.all([shop.stop(), gateway.stop()]));
  const ask = async (name) => {
    const query = `{ user(name: "${name}") { name recommendations(first: 1, where: { rule: "id != $not", variables: { not: "c" } }) {
      pageInfo { hasNextPage } nodes { picture similar(first: 1) { nodes { picture } } } } } }`;
    return (await gateway.executeOperation({ query })).body.singleResult;
  };
  const nodes = [{ picture: "d.jpg", similar: { nodes: [{ picture: "a.jpg" }] } }];
  expect(await ask("Bea")).toEqual({
    data: { user: { name: "Bea", recommendations: { pageInfo: { hasNextPage: true }, nodes } } },
  });
  expect((await ask("Sam")).errors[0].extensions.code).toBe("FORBIDDEN");
});

test("the graphql-http audit fails no MUST", async () => {
  const musts = (await auditServer({ url: api.url })).filter(({ name }) => name.startsWith("MUST"));
  expect(musts.length).toBeGreaterThan(10);
  expect(musts.filter(({ status }) => status !== "ok").map(({ name }) => name)).toEqual([]);
});

const lists = relayStylePagination(({ first, after, ...rest }, { field }) =>
  JSON.stringify([field?.alias?.value, rest]),
);

test("Apollo Client keeps the lists of one group apart", async () => {
  const client = new ApolloClient({
    link: new HttpLink({ uri: api.url, headers: { authorization: `Bearer ${adminKey}` } }),
    cache: new InMemoryCache({ typePolicies: { Query: { fields: { recommendations: lists } } } }),
  });
  const query = gql`{
    one: recommendations(first: 2, distinctGroup: "page") { nodes { id } }
    two: recommendations(first: 2, distinctGroup: "page") { nodes { id } } }`;
  await client.query({ query });
  const { one, two } = client.readQuery({ query });
  expect([...one.nodes, ...two.nodes].map(({ id }) => id)).toEqual([..."abcd"]);
});

test("a client's mistake is not called a fault of the server", async () => {
  const codeOf = async (path, query) => {
    const response = await fetch(new URL(path, api.url), {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${adminKey}` },
      body: JSON.stringify({ query }),
    });
    return (await response.json()).errors[0].extensions.code;
  };
  const overSocket = async (query) =>
    (await socketClient(api.url)(query)).errors[0].extensions.code;
  expect([
    await codeOf("/graphql", "subscription { constraintSetChanged { constraintSetId } }"),
    await codeOf(
      "/subgraph",
      '{ _entities(representations: [{ __typename: "Cat", id: "a" }]) { __typename } }',
    ),
    await overSocket("{ nothing }"),
    await overSocket("query ($id: ID!) { item(id: $id) { id } }"),
  ]).toEqual(Array(4).fill("BAD_USER_INPUT"));
});

test("Apollo Client sends hashes, joins a feed's pages, and keeps one copy of each item", async () => {
  const sent = [];
  const http = new HttpLink({
    uri: api.url,
    headers: { authorization: `Bearer ${adminKey}` },
    fetch: (url, options) => sent.push("query" in JSON.parse(options.body)) && fetch(url, options),
  });
  const client = new ApolloClient({
    link: new PersistedQueryLink({
      sha256: (text) => createHash("sha256").update(text).digest("hex"),
    }).concat(http),
    cache: new InMemoryCache({
      typePolicies: { Query: { fields: { recommendations: lists } } },
    }),
  });
  const query = gql`query ($userId: ID, $after: String) {
    recommendations(userId: $userId, first: 2, after: $after) { edges { cursor rank node { id title } } pageInfo { endCursor hasNextPage } } }`;
  const ask = (variables) => client.query({ query, variables, fetchPolicy: "network-only" });
  const { data } = await ask({ userId: "bea" });
  await ask({ userId: "bea", after: data.recommendations.pageInfo.endCursor });
  await ask({ userId: "sam" });
  expect(sent).toEqual([false, true, false, false]);

  await api.upsertItems([{ id: "b", title: "B" }]);
  await client.query({ query: gql`{ item(id: "b") { id title } }` });
  const cached = (userId) =>
    client
      .readQuery({ query, variables: { userId } })
      .recommendations.edges.map(({ rank, node }) => rank + node.title);
  expect([cached("bea"), cached("sam")]).toEqual([
    ["1B", "2c", "3d", "4e"],
    ["1a", "2B"],
  ]);
});

test("a subscription follows a job to its end", async () => {
  const { job } = await api.mutate(
    "trainModel",
    { input: ["TrainModelInput!", { settings: { epochs: 1 } }] },
    "job { id }",
  );
  const states = [];
  for await (const { data } of socketClient(api.url).subscribe(
    "subscription ($id: ID!) { job(id: $id) { state } }",
    job,
  ))
    states.push(data.job.state);
  expect([...new Set(states)].slice(-2)).toEqual(["RUNNING", "SUCCEEDED"]);
});

test("a subscription tells of another process's changes to a set, until its key is revoked", async () => {
  const { secret, apiKey } = await api.createKey(["READ"]);
  const send = socketClient(api.url, secret);
  const news = [];
  const listening = (async () => {
    for await (const { data } of send.subscribe(
      'subscription { change: constraintSetChanged(id: "s") { constraintSet { description } } }',
    ))
      news.push(data.change.constraintSet);
  })().catch((error) => error);
  await vi.waitFor(
    async () => {
      await upsertSet(db, "other", { description: `other ${performance.now()}` });
      await upsertSet(db, "s", { description: `s ${performance.now()}` });
      expect(news).not.toEqual([]);
    },
    { timeout: 20_000, interval: 500 },
  );
  await api.deleteSet("s");
  await expect.poll(() => news.at(-1)).toBeNull();
  expect(news.filter((set) => set?.description.startsWith("other"))).toEqual([]);

  await api.mutate("revokeApiKey", { id: ["ID!", apiKey.id] });
  await api.upsertSet("s", { description: "too late" });
  expect(await listening).toBeDefined();
  expect(news).not.toContainEqual({ description: "too late" });
});
