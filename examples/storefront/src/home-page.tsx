// The home page: three short lists from one request, and then the endless feed.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Feed } from "./feed";
import { graphql } from "./generated";
import { Shelf } from "./shelf";

const shelvesQuery = graphql(`
  query HomeShelves($where: ItemFilter = { constraintSets: ["in-stock"] }) {
    buyAgain(where: $where, first: 6) { ...Shelf }
    popular(where: $where, first: 6) { ...Shelf }
    rising: popular(by: RISING, where: $where, first: 6) { ...Shelf }
  }
`);

export function HomePage(): ReactNode {
  const { data, loading } = useQuery(shelvesQuery, { errorPolicy: "all" });
  // The feed waits, or the shelves would push it down under the shopper's finger.
  if (loading) return <p>Loading…</p>;
  return (
    <>
      <h1>Welcome</h1>
      <Shelf title="Buy again" list={data?.buyAgain} />
      <Shelf title="Popular" list={data?.popular} />
      <Shelf title="Rising" list={data?.rising} />
      <Feed />
    </>
  );
}
