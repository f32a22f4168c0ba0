// The cart, what goes with all of it, and the checkout.

import { skipToken, useApolloClient, useQuery } from "@apollo/client/react";
import { type ReactNode, useActionState } from "react";
import type { Cart, Line } from "./cart";
import { graphql } from "./generated";
import { Picture } from "./product-card";
import { record } from "./record";
import { Shelf } from "./shelf";

const companionsQuery = graphql(`
  query CartCompanions($itemIds: [ID!]!) {
    boughtTogether(itemIds: $itemIds, where: { constraintSets: ["in-stock"] }, first: 6) { ...Shelf }
  }
`);

export function CartPage({ cart }: { cart: Cart }): ReactNode {
  const { orderId, lines } = cart;
  const client = useApolloClient();
  const itemIds = lines.map(({ product }) => product.id);
  const { data } = useQuery(
    companionsQuery,
    lines.length > 0 ? { variables: { itemIds } } : skipToken,
  );
  // A real shop records the order from its own server, once it is paid.
  const [outcome, checkOut, isCheckingOut] = useActionState(async (): Promise<string> => {
    const purchases = lines.map((line) => ({
      type: "purchase",
      orderId,
      itemId: line.product.id,
      quantity: line.quantity,
      value: costOf(line),
      requestId: line.requestId,
    }));
    try {
      await record(client, purchases);
    } catch (error) {
      return `The order was not placed: ${(error as Error).message}`;
    }
    cart.clear();
    return "Thank you for your order.";
  }, "");
  const total = lines.reduce((sum, line) => sum + (costOf(line) ?? 0), 0);
  return (
    <>
      <h1>Your cart</h1>
      <p role="status">{outcome || (lines.length === 0 && "It is empty.")}</p>
      {lines.length > 0 && (
        <>
          <ul className="lines">
            {lines.map((line) => (
              <li key={line.product.id}>
                <Picture product={line.product} />
                <span>
                  {line.quantity} × {line.product.title ?? line.product.id}
                </span>
                <strong>{costOf(line)?.toFixed(2)}</strong>
                <button
                  type="button"
                  className="quiet"
                  onClick={() => cart.remove(line.product.id)}
                >
                  Remove
                </button>
              </li>
            ))}
          </ul>
          <form className="checkout" action={checkOut}>
            <strong>Total {total.toFixed(2)}</strong>
            <button type="submit" disabled={isCheckingOut}>
              Check out
            </button>
          </form>
          <Shelf title="Goes with your cart" list={data?.boughtTogether} />
        </>
      )}
    </>
  );
}

function costOf({ product: { price }, quantity }: Line): number | undefined {
  return price != null ? Math.round(100 * price * quantity) / 100 : undefined;
}
