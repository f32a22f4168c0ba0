// The queries that the demo's explorer opens with.

import type { Shop } from "./shop.js";

export function exampleQueries({ users: [user], items: [item] }: Shop): string[] {
  return [
    `query HomePage {
  user(id: "${user.id}") {
    events(first: 3) { nodes { item { title } } }
    recommendations(placement: "home") {
      edges { rank quota node { title } because(first: 1) { item { title } } }
    }
  }
}
`,
    `query WithinBudget {
  recommendations(
    userId: "${user.id}"
    where: { constraintSets: ["in-stock"], rule: "price <= $budget", variables: { budget: 25 } }
    first: 5
  ) {
    eligibleCount
    nodes { title price: attribute(name: "price") }
  }
}
`,
    `query Alternatives {
  item(id: "${item.id}") {
    title
    similar(where: { rule: "brand = $anchor.brand" }, first: 5) { nodes { title } }
  }
}
`,
    `query Cart {
  boughtTogether(itemIds: ["${item.id}"], where: { constraintSets: ["in-stock"] }, first: 5) {
    nodes { title }
  }
}
`,
    `query Shelves {
  buyAgain(userId: "${user.id}", first: 3) { nodes { title } }
  bestSellers: popular(first: 3) { nodes { title } }
  rising: popular(by: RISING, first: 3) { nodes { title } }
}
`,
    `# The very next request obeys it.
mutation SellOut {
  upsertItems(items: [{ id: "${item.id}", attributes: { in_stock: false } }]) {
    count
    userErrors { message }
  }
}
`,
    `query WhyNot {
  explainItem(id: "${item.id}", userId: "${user.id}", where: { constraintSets: ["gifts"] }) {
    eligible
    reasons { message }
  }
}
`,
  ];
}
