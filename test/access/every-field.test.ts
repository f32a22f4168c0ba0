// Every field of both schemas against every kind of caller. The paths come from the schemas, and the
// table below is written apart from their @access, so a field that it does not expect fails here.

import { buildSchema, getNamedType, isObjectType } from "graphql";
import { expect, test, vi } from "vitest";
import { scopes } from "../../src/access/scopes.js";
import { entityNamesIn } from "../../src/resolvers/entity-names.js";
import { guardSchema } from "../../src/resolvers/guard.js";
import { createSchema } from "../../src/resolvers/schema.js";
import { createSubgraph } from "../../src/resolvers/subgraph.js";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { order } from "../support/lists.js";
import { clients, socketClient, startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds, seenBy, model } = await stockAndTrain(db, { users: 200 });
await trainModel(db, {
  kind: "gpt4rec",
  settings: { epochs: 1, stepsPerEpoch: 2, width: 8, k1: 1, b: 1 },
  activate: false,
});
const api = await startServer(db);
const [userId, itemId] = [userIds[0], seenBy(userIds[0])[0]];
await api.upsertItems([{ id: "variant", parentId: itemId }]);
await api.block(["variant", ids.at(-1)]);
// Any item is then bought with one that the user has just viewed, so that every edge has a reason.
await api.recordEvents([...order("a", ids), ...order("b", ids), { userId, itemId }]);
await api.upsertSet("set", { rule: "price > 0" });
const layout = {
  where: { rule: "in_stock" },
  options: { rescore: true },
  quotas: [{ constraintSet: "set", count: 1 }],
  pins: [{ itemId, position: 1 }],
  boosts: [{ constraintSet: "set", factor: 2 }],
  orderBy: { attribute: "price" },
  caps: [{ attribute: "brand", most: 2 }],
};
await api.upsertPlacement("home", {
  ...layout,
  arms: ["a", "b"].map((name) => ({ name, weight: 1, ...layout })),
});
// Enough for every table of a report, and for an arm to lead.
for (const userId of userIds.slice(1, 121)) {
  const { requestId, ids } = await api.recommend({ userId, placement: "home" });
  const events = ["view", "purchase"].map((type) => ({
    userId,
    itemId: ids[0],
    type,
    requestId,
    value: 5,
  }));
  await api.recordEvents(events);
}
await db.pool.query(
  `INSERT INTO "Job" (id, kind, task, state, "finishedAt") VALUES ('job', 'TRAINING', '{}', 'CANCELED', now())`,
);

// A training that has failed, so that there is some advice.
await db.pool.query(
  `INSERT INTO "Job" (id, kind, task, state, error) VALUES ('failed', 'TRAINING', '{}', 'FAILED', 'No room.')`,
);

const [storefront, setWriters] = ["RECOMMEND TOKEN", "WRITE_CONSTRAINTS WRITE_ENFORCED"];
const everyone = [...scopes, "TOKEN"].join(" ");
const one = "(first: 1)";
/** Who may use each root field, and arguments with which it does no harm however often it runs. */
const roots = {
  recommendations: [storefront, `(userId: "${userId}", first: 1)`],
  boughtTogether: [storefront, `(itemIds: ["${itemId}"], userId: "${userId}", first: 1)`],
  buyAgain: [storefront, `(userId: "${userId}", first: 1)`],
  popular: [storefront, one],
  rank: [storefront, `(itemIds: ["${itemId}"], userId: "${userId}", first: 1)`],
  item: ["RECOMMEND READ TOKEN", '(id: "variant")'],
  user: ["READ TOKEN", `(id: "${userId}")`],
  audience: ["READ", `(itemId: "${itemId}", includeBuyers: true, first: 1)`],
  itemsById: ["READ", `(ids: ["${itemId}"])`],
  advice: ["READ"],
  userData: ["READ", `(id: "${userId}")`],
  viewer: [everyone],
  search: [storefront, '(text: "word", first: 1)'],
  explainItem: ["READ", `(id: "${itemId}", userId: "${userId}")`],
  constraintSet: ["READ", '(id: "set")'],
  placement: ["READ", '(id: "home")'],
  model: ["READ", `(id: "${model.id}")`],
  job: ["READ", '(id: "job")'],
  previewConstraintSet: ["READ", '(id: "set", input: { rule: "price > 50" })'],
  previewPlacement: ["READ", '(id: "home", input: { caps: [{ attribute: "none", most: 1 }] })'],
  earnings: ["READ", "(days: 1)"],
  modelSettings: ["READ", "(kind: DIFFREC)"],
  apiKeys: ["ADMIN", one],
  ...Object.fromEntries(
    "items attributes blocks users constraintSets placements models jobs"
      .split(" ")
      .map((name) => [name, ["READ", one]]),
  ),
  ...Object.fromEntries(
    "trainingSchedule status traffic eventTypes config reportSettings"
      .split(" ")
      .map((name) => [name, ["READ"]]),
  ),
  upsertItems: ["WRITE_CATALOG", '(items: [{ id: "" }])'],
  deleteItems: ["WRITE_CATALOG", "(ids: [])"],
  blockItems: ["WRITE_CONSTRAINTS", '(ids: [], reason: "Recall")'],
  unblockItems: ["WRITE_ENFORCED", "(ids: [])"],
  upsertUsers: ["WRITE_USERS", "(users: [])"],
  deleteUser: ["WRITE_USERS", '(id: "nobody")'],
  mergeUsers: ["WRITE_USERS", '(from: "a", into: "a")'],
  recordEvents: ["RECORD_EVENTS TOKEN", `(events: [{ userId: "${userId}", itemId: "" }])`],
  upsertConstraintSet: ["WRITE_CONSTRAINTS", '(id: "set", input: {})'],
  updateConstraintSetItems: [setWriters, '(id: "none")'],
  revertConstraintSet: [setWriters, '(id: "none", version: 1)'],
  deleteConstraintSet: [setWriters, '(id: "none")'],
  upsertPlacement: ["WRITE_CONSTRAINTS", '(id: "home", input: {})'],
  revertPlacement: ["WRITE_CONSTRAINTS", '(id: "home", version: 1)'],
  endExperiment: ["WRITE_CONSTRAINTS", '(placement: "home", keep: "none")'],
  setReportSettings: ["ADMIN", "(input: {})"],
  deletePlacement: ["WRITE_CONSTRAINTS", '(id: "none")'],
  createUserToken: ["ISSUE_TOKENS", '(input: { userId: "a" })'],
  createApiKey: ["ADMIN", '(input: { name: "", scopes: [] })'],
  revokeApiKey: ["ADMIN", '(id: "none")'],
  setEventType: ["ADMIN", '(name: "view", input: {})'],
  setAttributePrivacy: ["ADMIN", '(name: "cost", private: true)'],
  applyConfig: ["ADMIN", "(config: {})"],
  trainModel: ["ADMIN", "(input: { settings: { wrong: 1 } })"],
  evaluateModels: ["ADMIN", "(input: { sample: 0 })"],
  cancelJob: ["ADMIN", '(id: "job")'],
  setTrainingSchedule: ["ADMIN", '(input: { cron: "0 0 29 2 *" })'],
  activateModel: ["ADMIN", '(id: "none")'],
  activatePreviousModel: ["ADMIN"],
  deleteModel: ["ADMIN", '(id: "none")'],
  _service: [`${everyone} NOBODY`],
  _entities: [
    storefront,
    `(representations: [{ __typename: "Product", id: "${itemId}" }, { __typename: "Customer", id: "${userId}" }])`,
  ],
};
/** Any other field is for whoever has come that far. */
const narrower = [
  [/^(Item|Product).similar|^(User|Customer).recommendations/, storefront],
  [/^(RecommendationEdge.because|User.events)/, "READ TOKEN"],
  [
    /^(Item.(semanticId|block)|User.(attributes|interests)|RecommendationEdge.query|RecommendationConnection.trace|Model.(?!id|kind))/,
    "READ",
  ],
  [
    /^(ConstraintSet.(items|trie|history)|Placement.(history|report|experiments|earnings))$/,
    "READ",
  ],
];
const nestedArguments = {
  ...Object.fromEntries(
    [
      "attribute",
      ...["text", "number", "boolean", "texts", "numbers"].map((type) => `${type}Attribute`),
    ].map((field) => [field, `(name: "${field === "attribute" ? "price" : "absent"}")`]),
  ),
  similar: one,
  recommendations: one,
  interests: one,
  variants: one,
  items: one,
  events: one,
  entering: one,
  leaving: one,
  trace: one,
  earnings: "(days: 1)",
};
await api.ask(`mutation { setTrainingSchedule${roots.setTrainingSchedule[1]} { __typename } }`);

const secrets = {
  NOBODY: "",
  WRONG: "esp_wrong",
  TOKEN: (await api.createToken({ userId, where: { rule: "price > 0" } })).token,
};
for (const scope of scopes) secrets[scope] = (await api.createKey([scope])).secret;
const isAllowed = (caller, audience) =>
  caller === "ADMIN" || audience.split(" ").includes(caller === "WRONG" ? "NOBODY" : caller);

/** Each type is reached by a few ways, so that nested paths are tried too. */
function placesIn(schema) {
  const places = [];
  const visits = new Map();
  const stepOf = (type, field, audience, given = "") => ({
    name: `${type.name}.${field.name}`,
    key: field.name,
    text: `${field.name}${given}`,
    audience,
    isLeaf: !isObjectType(getNamedType(field.type)) && field.name !== "_entities",
    types:
      field.name === "_entities"
        ? schema.getPossibleTypes(getNamedType(field.type))
        : [getNamedType(field.type)].filter(isObjectType),
  });
  const open = ["query", "mutation"].flatMap((operation) => {
    const root = schema.getRootType(operation);
    return Object.values(root.getFields()).map((field) => {
      expect(roots, "a root field that the table lacks").toHaveProperty(field.name);
      return { operation, path: [], fields: [stepOf(root, field, ...roots[field.name])] };
    });
  });
  for (const place of open) {
    places.push(place);
    for (const step of place.fields) {
      for (const type of step.types) {
        const way = `${type.name} ${place.path[0]?.audience ?? step.audience} ${type.name === "Item" ? step.name : ""}`;
        if (visits.has(way) && place.path.length > 0) continue;
        visits.set(way, true);
        const fields = Object.values(type.getFields()).map((field) =>
          stepOf(
            type,
            field,
            narrower.find(([pattern]) => pattern.test(`${type.name}.${field.name}`))?.[1],
            field.args.length > 0 ? nestedArguments[field.name] : "",
          ),
        );
        open.push({ ...place, path: [...place.path, { ...step, type }], fields });
      }
    }
  }
  return places;
}

function queryOf({ operation, path }, fields) {
  const inner = fields
    .map(({ text, isLeaf }) => (isLeaf ? text : `${text} { __typename }`))
    .join(" ");
  return `${operation} { ${path.reduceRight((rest, { text, type }) => `${text} { ... on ${type.name} { ${rest} } }`, inner)} }`;
}

async function checkAll(schema, connect) {
  const places = placesIn(schema);
  const reached = new Set();
  const admin = connect(secrets.ADMIN);
  for (const place of places) {
    const { data, errors } = await admin(queryOf(place, place.fields));
    expect(errors, queryOf(place, place.fields)).toBeUndefined();
    const parents = place.path.reduce(
      (values, { key }) => values.flatMap((value) => value?.[key] ?? []),
      [data],
    );
    place.isReached = parents.some((parent) => place.fields[0].key in parent);
    if (place.isReached) for (const { name } of place.fields) reached.add(name);
  }
  for (const [caller, secret] of Object.entries(secrets).filter(([name]) => name !== "ADMIN")) {
    const send = connect(secret);
    const may = ({ audience }) => audience === undefined || isAllowed(caller, audience);
    const refusal = /NOBODY|WRONG/.test(caller) ? "UNAUTHENTICATED" : "FORBIDDEN";
    // Where a path is closed, the place that it closes at is tried, and nothing lies behind it.
    for (const place of places.filter(({ path, isReached }) => isReached && path.every(may))) {
      const trials = [
        [place.fields.filter(may), undefined],
        ...place.fields.filter((field) => !may(field)).map((field) => [[field], refusal]),
      ];
      for (const [fields, code] of trials.filter(([some]) => some.length > 0)) {
        const { errors } = await send(queryOf(place, fields));
        expect(errors?.[0].extensions.code, `${caller}: ${queryOf(place, fields)}`).toBe(code);
      }
    }
  }
  const all = Object.values(schema.getTypeMap())
    .filter(
      (type) => isObjectType(type) && !/^(__|Subscription$|ConstraintSetChange$)/.test(type.name),
    )
    .flatMap((type) => Object.keys(type.getFields()).map((name) => `${type.name}.${name}`));
  expect(all.filter((name) => !reached.has(name))).toEqual([]);
}

test.each([
  ["HTTP", createSchema(), (secret) => clients["graphql-request"](api.url, secret)],
  ["WebSocket", createSchema(), (secret) => socketClient(api.url, secret)],
  [
    "the subgraph",
    createSubgraph(entityNamesIn({})),
    (secret) => clients["graphql-request"](api.url.replace("graphql", "subgraph"), secret),
  ],
])(
  "over %s, every field answers those who may use it and refuses all others",
  (_, schema, connect) => checkAll(schema, connect),
  240_000,
);

test("subscriptions are for READ alone", async () => {
  expect(Object.keys(createSchema().getSubscriptionType().getFields())).toEqual([
    "job",
    "constraintSetChanged",
  ]);
  for (const [caller, secret] of Object.entries(secrets)) {
    const send = socketClient(api.url, secret);
    let change = null;
    void send(
      "subscription { constraintSetChanged { constraintSetId constraintSet { id } } }",
    ).then((result) => (change = result));
    await vi.waitFor(async () => {
      await api.upsertSet("other", { description: `${performance.now()}` });
      expect(change).not.toBeNull();
    }, 10_000);
    const expected = isAllowed(caller, "READ")
      ? undefined
      : /NOBODY|WRONG/.test(caller)
        ? "UNAUTHENTICATED"
        : "FORBIDDEN";
    const results = [change, await send('subscription { job(id: "job") { state } }')];
    expect(
      results.map(({ errors }) => errors?.[0].extensions.code),
      caller,
    ).toEqual([expected, expected]);
  }
});

test.each([
  "type Query { a: Int }",
  "type Query @access(to: []) { a: Int }",
  'type Query { a: Int @access(to: ["PARENT"]) }',
])("a schema is not built from: %s", (text) => {
  const schema = buildSchema(
    `directive @access(to: [String!]!) on OBJECT | FIELD_DEFINITION ${text}`,
  );
  expect(() => guardSchema(schema)).toThrow("Query.a does not say who may use it.");
});
