import { once } from "node:events";
import { connect } from "node:net";
import { getIntrospectionQuery } from "graphql";
import { describe, expect, test } from "vitest";
import { defaultLimits } from "../../src/limits.js";
import { AnswerRoom, AnswerSize } from "../../src/resolvers/answer-size.js";
import { temporaryDatabase } from "../support/database.js";
import { adminKey, apiOf, clients, socketClient, startServer } from "../support/server.js";

const megabyte = 1024 * 1024;
const limits = {
  ...defaultLimits,
  answerBytes: 2 * megabyte,
  browserAnswerBytes: megabyte,
  answerBytesInFlight: 4 * megabyte,
};
const db = await temporaryDatabase();
const api = await startServer({ ...db, limits });
const { token } = await api.createToken({ userId: "bea" });
const times = (count, write) => Array.from({ length: count }, (_, at) => write(at));
const aliases = (count, field) => times(count, (at) => `a${at}: ${field}`).join(" ");
const long = "x".repeat(80_000);
const large = times(40, (at) => ({
  id: `large-${at}`,
  title: `${at}${long}`,
  description: `${long}${at}`,
  attributes: { size: "large", at, long },
}));
await api.upsertItems([
  ...times(500, (at) => ({ id: `${at}`, attributes: { size: "small" } })),
  ...large,
]);
await api.upsertUsers(large.map(({ id }) => ({ id, attributes: { long } })));
await api.upsertSet("long", { include: times(5_000, (at) => `${at}`.padEnd(100, "x")) });

const list = (size, fields, first = 500) =>
  `{ recommendations(first: ${first}, where: { rule: "size = '${size}'" }) { ${fields} } }`;
const refusal = (bytes, variable, rest = "") => ({
  message: `The answer, or what must be read for it, is past the limit of ${bytes} bytes (${variable}). Ask for fewer fields or smaller pages.${rest}`,
  extensions: { code: "BAD_USER_INPUT" },
});
const ofKey = refusal(2 * megabyte, "ESPALIER_MAX_ANSWER_BYTES");
const ofToken = refusal(megabyte, "ESPALIER_MAX_BROWSER_ANSWER_BYTES");

describe.each([
  ["HTTP", clients["graphql-request"]],
  ["WebSocket", socketClient],
])("over %s", (_, client) => {
  const [key, browser] = [adminKey, token].map((secret) => apiOf(client(api.url, secret)));
  const expectRefusal = async (caller, query, error) => {
    const { data, errors } = await caller.send(query);
    expect({ data: data ?? null, errors }).toEqual({ data: null, errors: [error] });
  };

  test.each([
    ["aliases of a field", list("small", `nodes { ${aliases(1900, "attributes")} }`)],
    ["aliases of __typename", list("small", `nodes { ${aliases(100, "__typename")} }`)],
    ["long names", list("small", `nodes { ${times(9, (at) => `${"a".repeat(500)}${at}: id`)} }`)],
    ["cursors", list("small", `edges { ${aliases(4, "cursor")} }`)],
    ["long titles", list("large", "nodes { title }")],
    ["what is read but not sent", list("large", 'nodes { attribute(name: "at") }')],
    ["one long value, many times", `{ item(id: "large-0") { ${aliases(30, "description")} } }`],
    ["introspection", `{ __schema { types { fields { ${aliases(300, "description")} } } } }`],
  ])("an answer that is too large by %s is refused whole", async (_, query) => {
    await expectRefusal(key, query, ofKey);
    await expectRefusal(browser, query, ofToken);
  });

  test.each([
    ["a page of large rows", "{ users(first: 40) { nodes { id } } }"],
    ["large rows by ID", `{ ${large.map(({ id }, at) => `a${at}: user(id: "${id}") { id }`)} }`],
    ["a set's lists", `{ constraintSet(id: "long") { ${aliases(5, "included")} } }`],
    ["the configuration", `{ ${aliases(5, "config")} }`],
  ])("so is a key's, by %s", (_, query) => expectRefusal(key, query, ofKey));

  test("a refusal says that the writes before it stand, and later ones do not run", async () => {
    await key.unblock(["early"]);
    await expectRefusal(
      key,
      `mutation {
        a: blockItems(ids: ["early"], reason: "Recall") { count }
        b: updateConstraintSetItems(id: "long") { constraintSet { ${aliases(5, "included")} } }
        c: blockItems(ids: ["late"], reason: "Recall") { count } }`,
      refusal(
        2 * megabyte,
        "ESPALIER_MAX_ANSWER_BYTES",
        " The mutations that had run by then still stand.",
      ),
    );
    expect((await key.ask("{ blocks { nodes { itemId } } }")).blocks.nodes).toEqual([
      { itemId: "early" },
    ]);
  });

  test("what fits is whole, again and again", async () => {
    const few =
      "{ items(first: 7, where: { rule: \"size = 'large'\" }) { nodes { id title description attributes } } }";
    for (let time = 0; time < 5; time++) {
      expect((await key.ask(few)).items.nodes).toEqual(large.slice(0, 7));
      const { nodes } = (await browser.ask(list("small", "nodes { id attributes }")))
        .recommendations;
      expect(nodes).toHaveLength(500);
    }
    await browser.ask(getIntrospectionQuery());
  });

  test("only the first errors are listed, and the data is kept", async () => {
    const { data, errors } = await browser.send(list("small", "nodes { semanticId }"));
    expect(data.recommendations.nodes).toEqual(Array(500).fill({ semanticId: null }));
    expect(errors.map(({ path }) => path?.[2])).toEqual([...times(100, (at) => at), undefined]);
    expect(errors[100]).toEqual({
      message: "500 fields failed. Only the errors of the first 100 are listed.",
      extensions: { code: "FORBIDDEN" },
    });
  });

  test.each([
    ["a variable", "query ($first: Int!) { items(first: $first) { totalCount } }", { first: long }],
    ["a literal", `{ items(first: "${long}") { totalCount } }`],
    ["a syntax error", `{ "${long}" }`],
    ["an ID", `{ recommendations(placement: "${long}") { eligibleCount } }`],
    ["a rule", `{ items(where: { rule: "${"x".repeat(19_000)} = 1" }) { totalCount } }`],
  ])("an error about %s quotes only its ends", async (_, query, variables = undefined) => {
    const { errors } = await key.send(query, variables);
    expect(errors).toHaveLength(1);
    expect(errors[0].message).toMatch(/^.{1200}\[\d+ characters left out\].{600}$/);
  });

  test("so does a user error", async () => {
    const [{ message }] = (await key.deleteItems([long])).userErrors;
    expect(message).toBe(
      `${'There is no item "'.padEnd(1200, "x")}[78220 characters left out]${'".'.padStart(600, "x")}`,
    );
  });

  test("what would make errors long or slow is refused first", async () => {
    expect(await browser.failure(`{ ${"a".repeat(513)}: __typename }`)).toBe(
      "BAD_USER_INPUT: The query has a name of more than 512 characters.",
    );
    expect(await browser.failure(`${"\n".repeat(10_000)}{ __typename }`)).toBe(
      "BAD_USER_INPUT: The query has more than 10000 lines (ESPALIER_MAX_QUERY_TOKENS).",
    );
    expect(
      await key.failure(`query ($id: ID!) { ${aliases(30, "job(id: $id) { id }")} }`, { id: long }),
    ).toBe(
      "BAD_USER_INPUT: The length of the query's texts, over all their uses, is 2400000, past the limit of 2097152 (ESPALIER_MAX_ANSWER_BYTES).",
    );
  });
});

test("the subgraph has the same limit", async () => {
  const send = clients["graphql-request"](api.url.replace("graphql", "subgraph"), token);
  const { errors } = await send(
    `{ recommendations(first: 500) { edges { ${aliases(100, "rank")} } } }`,
  );
  expect(errors).toEqual([ofToken]);
});

test("a page that takes several reads has each row once", async () => {
  await api.block(times(70, (at) => `b${`${at}`.padStart(2, "0")}`));
  const { blocks } = await api.ask(
    "{ blocks(first: 64) { nodes { itemId } pageInfo { hasNextPage } } }",
  );
  expect(blocks).toEqual({
    nodes: times(64, (at) => ({ itemId: `b${`${at}`.padStart(2, "0")}` })),
    pageInfo: { hasNextPage: true },
  });
});

test("answers that nobody reads keep their room only until the connection closes", async () => {
  const { port, hostname } = new URL(api.url);
  const query = `{ item(id: "large-0") { ${aliases(20, "title")} } }`;
  const body = JSON.stringify({ query });
  const request = `POST /graphql HTTP/1.1\r\nHost: ${hostname}\r\nAuthorization: Bearer ${adminKey}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  const socket = connect(Number(port), hostname).pause();
  await once(socket, "connect");
  // Until the kernel's buffers are full, each answer counts as sent.
  const afterOneMore = () => {
    socket.write(request);
    return api.failure(query);
  };
  await expect
    .poll(afterOneMore, { timeout: 60_000 })
    .toBe(
      "UNAVAILABLE: The server is busy with other large answers (ESPALIER_MAX_ANSWER_BYTES_IN_FLIGHT). Try again.",
    );
  expect(await api.failure(list("small", "nodes { id }", 10))).toBe("");
  socket.destroy();
  await expect.poll(() => api.failure(query), { timeout: 60_000 }).toBe("");
});

test("one user cannot fill the room of browsers, nor browsers that of keys", () => {
  const room = new AnswerRoom();
  const start = (userId, sizeBytes = megabyte) => {
    const answer = new AnswerSize(room, limits, { token: userId && { userId } });
    answer.addWritten(sizeBytes);
    return answer;
  };
  const answers = ["ann", "ann", "bea", "cy", undefined].map((userId) => start(userId));
  const busy = "UnavailableError";
  expect(answers.map(({ refusal }) => refusal?.name)).toEqual([
    undefined,
    busy,
    undefined,
    busy,
    undefined,
  ]);
  expect(start("cy", 128 * 1024).refusal).toBeUndefined();
  answers[0].end();
  // A field that is still running takes nothing more.
  answers[0].addWritten(megabyte);
  expect(start("cy").refusal).toBeUndefined();
});
