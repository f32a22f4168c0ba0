// How an item looks in every list.

import type { ReactNode } from "react";
import { Link } from "wouter";
import { graphql } from "./generated";
import type { ProductFragment } from "./generated/graphql";

graphql(`
  fragment Product on Item { id title price: numberAttribute(name: "price") image: textAttribute(name: "image") }
`);

/** The link hands on the list's `requestId`, so that the view and the purchase count for that list. */
export function ProductCard({
  product,
  requestId,
}: {
  product: ProductFragment;
  requestId: string;
}): ReactNode {
  const { id, title } = product;
  return (
    <Link
      className="product"
      href={`/product?${new URLSearchParams({ id })}`}
      state={{ requestId }}
    >
      <Picture product={product} />
      <span>{title ?? id}</span>
      <Price product={product} />
    </Link>
  );
}

export function Picture({ product: { image } }: { product: ProductFragment }): ReactNode {
  return image && <img src={image} alt="" />;
}

export function Price({ product: { price } }: { product: ProductFragment }): ReactNode {
  return price != null && <strong>{price.toFixed(2)}</strong>;
}
