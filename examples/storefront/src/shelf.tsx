// A short list under a heading.

import type { ReactNode } from "react";
import { graphql } from "./generated";
import type { ShelfFragment } from "./generated/graphql";
import { ProductCard } from "./product-card";

graphql(`
  fragment Shelf on RecommendationConnection { requestId nodes { ...Product } }
`);

/** A list that is empty or has failed leaves no trace, and the page goes on without it. */
export function Shelf({ title, list }: { title: string; list?: ShelfFragment | null }): ReactNode {
  if (!list?.nodes.length) return null;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <div className="products">
        {list.nodes.map((product) => (
          <ProductCard key={product.id} product={product} requestId={list.requestId} />
        ))}
      </div>
    </section>
  );
}
