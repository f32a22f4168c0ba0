// The built-in types of event, and the other names that they go by.

/** GA4's names come first, then Segment's (versions 2 and 1), then plain words. */
const otherNames = {
  view: [
    ...["view_item", "select_item", "select_promotion"],
    ...["Product Viewed", "Product Clicked", "Promotion Clicked", "Viewed Product"],
    ...["Clicked Product", "viewed"],
  ],
  impression: [
    ...["view_item_list", "view_promotion", "view_search_results"],
    ...["Product List Viewed", "Product List Filtered", "Promotion Viewed"],
    "Viewed Product Category",
  ],
  add_to_cart: ["Product Added", "Wishlist Product Added to Cart", "Added Product"],
  // Taking an item off a wishlist says as little as taking it out of the cart.
  remove_from_cart: ["Product Removed", "Product Removed from Wishlist", "Removed Product"],
  wishlist: ["add_to_wishlist", "Product Added to Wishlist"],
  purchase: [
    ...["Order Completed", "Completed Order"],
    ...["purchased", "buy", "bought", "order", "ordered", "transaction"],
  ],
  refund: [
    ...["Order Refunded", "Order Cancelled", "Order Canceled", "Refunded Order", "Cancelled Order"],
    ...["refunded", "return", "returned", "cancellation"],
  ],
  dislike: ["disliked"],
};

export type BuiltInName = keyof typeof otherNames;

const byKey = new Map(
  (Object.keys(otherNames) as BuiltInName[]).flatMap((name) =>
    [name, ...otherNames[name]].map((other) => [keyOf(other), name] as const),
  ),
);

export function isBuiltIn(name: string): name is BuiltInName {
  return Object.hasOwn(otherNames, name);
}

/** The built-in type that a name stands for, in any letter case and spacing. */
export function builtInNameOf(name: string): BuiltInName | undefined {
  return isBuiltIn(name) ? name : byKey.get(keyOf(name));
}

function keyOf(name: string): string {
  return name.toLowerCase().replace(/[\s_.:-]/g, "");
}
