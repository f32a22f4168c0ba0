// What a user has done, and what a GPT4Rec model thinks that they are after.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { graphql } from "../generated";
import { moment } from "../ui/format";
import { ItemLine } from "../ui/item";
import { Chips } from "../ui/pickers";
import { Empty, Loaded } from "../ui/states";

const historyQuery = graphql(`
  query ShopperHistory($userId: ID!) {
    user(id: $userId) {
      events(first: 4) { edges { cursor node { itemId type rating occurredAt item { ...ShownItem } } } }
    }
  }
`);
// Apart from the history, which need not wait for a language model to load.
const interestsQuery = graphql(`
  query ShopperInterests($userId: ID!) { user(id: $userId) { interests(first: 3) { query } } }
`);

export function Shopper({ userId }: { userId: string }): ReactNode {
  const history = useQuery(historyQuery, { variables: { userId } });
  const interests = useQuery(interestsQuery, { variables: { userId } });
  return (
    <>
      <h3>Latest events</h3>
      <Loaded query={history} what="the history">
        {({ user }) =>
          user?.events.edges.length ? (
            <ul className="lines">
              {user.events.edges.map(
                ({ cursor, node: { item, itemId, type, rating, occurredAt } }) => (
                  <li key={cursor}>
                    <ItemLine item={item ?? { id: itemId, title: null, attributes: {} }}>
                      {type}
                      {rating != null && `, rated ${rating}`} · {moment(occurredAt)}
                    </ItemLine>
                  </li>
                ),
              )}
            </ul>
          ) : (
            <Empty>This user has no events. Choose another, or add an item above.</Empty>
          )
        }
      </Loaded>
      <h3>Interests</h3>
      <Loaded query={interests} what="the interests">
        {({ user }) =>
          user?.interests?.length ? (
            <Chips choices={user.interests.map(({ query }) => ({ id: query }))} />
          ) : (
            <small>
              A GPT4Rec model writes these from the events.{" "}
              <Link href="/models">See the models</Link>.
            </small>
          )
        }
      </Loaded>
    </>
  );
}
