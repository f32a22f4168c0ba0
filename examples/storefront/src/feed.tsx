// An endless feed. Each page is a query of its own, so that a click names the page that it came from.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useEffect, useState } from "react";
import { graphql } from "./generated";
import { ProductCard } from "./product-card";

const pageQuery = graphql(`
  query FeedPage($after: String) {
    recommendations(placement: "home", first: 12, after: $after) {
      ...Shelf
      heldOut
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Feed(): ReactNode {
  const [isHeldOut, setHeldOut] = useState(false);
  // An experiment can keep some shoppers from recommendations, to measure what they are worth.
  if (isHeldOut) return null;
  return (
    <section aria-label="For you">
      <h2>For you</h2>
      <div className="products">
        <Page onHeldOut={setHeldOut} />
      </div>
    </section>
  );
}

interface PageProps {
  after?: string | null;
  onHeldOut?(isHeldOut: boolean): void;
}

function Page({ after, onHeldOut }: PageProps): ReactNode {
  const { data, error, refetch } = useQuery(pageQuery, { variables: { after } });
  const [wantsMore, setWantsMore] = useState(false);
  const isHeldOut = data?.recommendations?.heldOut ?? false;
  useEffect(() => onHeldOut?.(isHeldOut), [isHeldOut, onHeldOut]);
  if (error)
    return (
      <p role="alert">
        {error.message}{" "}
        <button type="button" onClick={() => refetch()}>
          Try again
        </button>
      </p>
    );
  if (!data?.recommendations) return <p>Loading…</p>;
  const { requestId, nodes, pageInfo } = data.recommendations;

  function watch(end: HTMLElement | null): () => void {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setWantsMore(true),
      { rootMargin: "200px" },
    );
    if (end) observer.observe(end);
    return () => observer.disconnect();
  }
  return (
    <>
      {nodes.map((product) => (
        <ProductCard key={product.id} product={product} requestId={requestId} />
      ))}
      {!pageInfo.hasNextPage ? (
        <p>That is everything.</p>
      ) : wantsMore ? (
        <Page after={pageInfo.endCursor} />
      ) : (
        <p ref={watch} />
      )}
    </>
  );
}
