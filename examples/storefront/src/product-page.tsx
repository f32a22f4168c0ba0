// One item, with its companions and its alternatives.

import { useApolloClient, useQuery } from "@apollo/client/react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import type { Cart } from "./cart";
import { graphql } from "./generated";
import { Picture, Price } from "./product-card";
import { record } from "./record";
import { Shelf } from "./shelf";

const productQuery = graphql(`
  query ProductPage($id: ID!) {
    item(id: $id) {
      ...Product
      description
      inStock: booleanAttribute(name: "in_stock")
      similar(placement: "product-page", first: 6) { ...Shelf }
    }
    boughtTogether(itemIds: [$id], where: { constraintSets: ["in-stock"] }, first: 6) { ...Shelf }
  }
`);

export function ProductPage({ id, cart }: { id: string; cart: Cart }): ReactNode {
  const client = useApolloClient();
  const { data, error, loading } = useQuery(productQuery, {
    variables: { id },
    errorPolicy: "all",
  });
  const requestId = useHistoryState<{ requestId: string } | null>()?.requestId;
  const product = data?.item;
  const itemId = product?.id;
  useEffect(() => {
    if (!itemId) return;
    // The event's ID makes a reload, or a second click in the same list, count once.
    const view = { id: requestId && `${requestId} ${itemId}`, itemId, type: "view", requestId };
    record(client, [view]).catch(console.error);
  }, [client, itemId, requestId]);

  if (loading) return <p>Loading…</p>;
  if (!product) return <p role="alert">{error?.message ?? "We do not sell this."}</p>;
  const inCart = cart.lines.find((line) => line.product.id === id)?.quantity;
  const isSoldOut = product.inStock === false;
  return (
    <>
      <article className="details">
        <Picture product={product} />
        <div>
          <h1>{product.title ?? id}</h1>
          <p>{product.description}</p>
          <p>
            <Price product={product} />
          </p>
          <button type="button" disabled={isSoldOut} onClick={() => cart.add(product, requestId)}>
            {isSoldOut ? "Sold out" : "Add to cart"}
          </button>
          <p role="status">{inCart && <Link href="/cart">{inCart} in your cart</Link>}</p>
        </div>
      </article>
      <Shelf title="Bought together" list={data.boughtTogether} />
      <Shelf title="Similar" list={product.similar} />
    </>
  );
}
