// Asks for any of the lists that are fields of Query.

const types = {
  itemIds: "[ID!]!",
  text: "String!",
  by: "Popularity!",
  userId: "ID",
  recentItemIds: "[ID!]",
  placement: "ID",
  where: "ItemFilter",
  options: "RecommendationOptions",
  first: "Int!",
  after: "String",
};

/** The query and its variables. */
export function listQuery(field, args = {}) {
  const names = Object.keys(args).filter((name) => args[name] !== undefined);
  const inBrackets = (parts) => (parts.length > 0 ? `(${parts})` : "");
  const query = `query ${inBrackets(names.map((name) => `$${name}: ${types[name]}`))} {
    list: ${field}${inBrackets(names.map((name) => `${name}: $${name}`))} {
      eligibleCount
      pageInfo { hasNextPage endCursor }
      edges { rank score source node { id } reason { kind item { id } } }
    }
  }`;
  return [query, args];
}

export async function askList(api, field, args) {
  const { list } = await api.ask(...listQuery(field, args));
  return {
    ...list,
    ...list.pageInfo,
    ids: list.edges.map(({ node }) => node.id),
    sources: [...new Set(list.edges.map(({ source }) => source))],
    /** By item, as in "BOUGHT_WITH pot". */
    reasons: Object.fromEntries(
      list.edges.map(({ node, reason }) => [
        node.id,
        reason && [reason.kind, reason.item?.id].join(" ").trim(),
      ]),
    ),
  };
}

let orders = 0;

/** The lines of one order. */
export function order(userId, itemIds, more = {}) {
  const orderId = `order-${++orders}`;
  return itemIds.map((itemId) => ({ userId, itemId, orderId, type: "purchase", ...more }));
}
