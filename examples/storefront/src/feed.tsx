// An endless feed. Each page is a query of its own, so that a click names the page that it came from.

import { useMutation, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { graphql } from "./generated";

const pageQuery = graphql(`
  query HomePage($after: String) {
    recommendations(placement: "home", first: 12, after: $after) {
      requestId
      pageInfo { hasNextPage endCursor }
      nodes { id title price: attribute(name: "price") image: attribute(name: "image") }
    }
  }
`);
const recording = graphql(`
  mutation RecordClick($event: EventInput!) {
    recordEvents(events: [$event]) { count }
  }
`);

export function Feed({ userId }: { userId: string }): ReactNode {
  return (
    <>
      <h1>Picked for you</h1>
      <div className="products">
        <Page userId={userId} />
      </div>
    </>
  );
}

function Page({ userId, after }: { userId: string; after?: string | null }): ReactNode {
  const { data, error, refetch } = useQuery(pageQuery, { variables: { after } });
  const [record] = useMutation(recording);
  const [wantsMore, setWantsMore] = useState(false);
  const [clicked, setClicked] = useState<string[]>([]);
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

  async function click(itemId: string): Promise<void> {
    // The event's ID makes a second click, or a retry, count once.
    await record({
      variables: {
        event: { id: `${requestId} ${itemId}`, userId, itemId, type: "view", requestId },
      },
    });
    setClicked((earlier) => [...earlier, itemId]);
  }
  function watch(end: HTMLElement | null): () => void {
    const observer = new IntersectionObserver(
      ([{ isIntersecting }]) => isIntersecting && setWantsMore(true),
      { rootMargin: "200px" },
    );
    if (end) observer.observe(end);
    return () => observer.disconnect();
  }
  return (
    <>
      {nodes.map(({ id, title, price, image }) => (
        <button
          key={id}
          type="button"
          className="product"
          aria-pressed={clicked.includes(id)}
          onClick={() => click(id)}
        >
          {typeof image === "string" && <img src={image} alt="" />}
          <span>{title ?? id}</span>
          {typeof price === "number" && <strong>{price.toFixed(2)}</strong>}
        </button>
      ))}
      {!pageInfo.hasNextPage ? (
        <p>That is everything.</p>
      ) : wantsMore ? (
        <Page userId={userId} after={pageInfo.endCursor} />
      ) : (
        <p ref={watch} />
      )}
    </>
  );
}
