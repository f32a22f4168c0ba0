// The kinds of list: what each starts from, and its query.

import { graphql } from "../generated";
import type { ListKind, Popularity } from "../generated/graphql";

graphql(`
  fragment TrialEdge on RecommendationEdge {
    rank source quota query
    node { ...ShownItem }
    reason { kind item { id title } }
    because(first: 1) { weight item { id title } }
  }
  fragment TrialPage on RecommendationConnection {
    eligibleCount arm heldOut
    model { kind }
    decoding { strategy beamWidth }
    timing { historyMs filterMs rankMs loadMs }
    edges { ...TrialEdge }
  }
`);

interface Kind {
  name: string;
  /** The label of its items, if it takes any. */
  items?: string;
  /** What it cannot do without, and what to say until it has that. */
  needs?: ["items" | "text" | "user", string];
  /** Its answer is `list`, or `anchor.list`. */
  query: unknown;
}

export const kinds: Record<ListKind, Kind> = {
  RECOMMENDATIONS: {
    name: "For you",
    items: "Just looked at",
    query: graphql(`
      query ForYouList($userId: ID, $recentItemIds: [ID!], $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        list: recommendations(userId: $userId, recentItemIds: $recentItemIds, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
      }
    `),
  },
  SIMILAR: {
    name: "Similar items",
    items: "Similar to",
    needs: ["items", "Choose the item that they are similar to."],
    query: graphql(`
      query SimilarList($similarTo: ID!, $userId: ID, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        anchor: item(id: $similarTo) {
          list: similar(userId: $userId, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
        }
      }
    `),
  },
  BOUGHT_TOGETHER: {
    name: "Bought together",
    items: "In the cart",
    needs: ["items", "Put an item in the cart."],
    query: graphql(`
      query CartList($itemIds: [ID!]!, $userId: ID, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        list: boughtTogether(itemIds: $itemIds, userId: $userId, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
      }
    `),
  },
  BUY_AGAIN: {
    name: "Buy again",
    needs: ["user", "Choose a user."],
    query: graphql(`
      query BuyAgainList($userId: ID, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        list: buyAgain(userId: $userId, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
      }
    `),
  },
  POPULAR: {
    name: "Popular",
    query: graphql(`
      query PopularList($by: Popularity!, $userId: ID, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        list: popular(by: $by, userId: $userId, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
      }
    `),
  },
  RANK: {
    name: "Given items, sorted",
    items: "Items to sort",
    needs: ["items", "Choose the items to sort."],
    query: graphql(`
      query RankList($itemIds: [ID!]!, $userId: ID, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        list: rank(itemIds: $itemIds, userId: $userId, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
      }
    `),
  },
  SEARCH: {
    name: "Search",
    needs: ["text", "Type what the shopper searches for."],
    query: graphql(`
      query SearchList($text: String!, $userId: ID, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
        list: search(text: $text, userId: $userId, placement: $placement, where: $where, options: $options, draft: $draft, preview: true) { ...TrialPage }
      }
    `),
  },
};

export const popularities: Record<Popularity, string> = {
  BOUGHT: "Most bought",
  VIEWED: "Most viewed",
  RISING: "Rising",
};
