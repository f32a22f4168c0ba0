// Tells Espalier what the shopper does. The token says who they are.

import type { ApolloClient } from "@apollo/client";
import { graphql } from "./generated";
import type { EventInput } from "./generated/graphql";

const recording = graphql(`
  mutation Record($events: [EventInput!]!) {
    recordEvents(events: $events, atomic: true) { userErrors { message } }
  }
`);

export async function record(client: ApolloClient, events: EventInput[]): Promise<void> {
  const { data } = await client.mutate({ mutation: recording, variables: { events } });
  const problem = data?.recordEvents.userErrors[0];
  if (problem) throw new Error(problem.message);
}
