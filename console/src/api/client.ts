// The console's one way to the server: the public GraphQL API, with the viewer's key.

import {
  ApolloClient,
  CombinedGraphQLErrors,
  HttpLink,
  InMemoryCache,
  ServerError,
} from "@apollo/client";
import { ErrorLink } from "@apollo/client/link/error";

export function createClient(key: string, onRefused?: () => void): ApolloClient {
  const watch = new ErrorLink(({ error }) => {
    if (detailsOf(error)?.code === "UNAUTHENTICATED") onRefused?.();
  });
  return new ApolloClient({
    link: watch.concat(
      new HttpLink({ uri: "../graphql", headers: { Authorization: `Bearer ${key}` } }),
    ),
    cache: new InMemoryCache(),
    // Colleagues and feeds change the shop all the time, so nothing is shown from memory.
    defaultOptions: {
      query: { fetchPolicy: "no-cache" },
      watchQuery: { fetchPolicy: "no-cache" },
      mutate: { fetchPolicy: "no-cache" },
    },
    devtools: { enabled: false },
  });
}

/** For a mistake in a rule it has `line` and `column`. */
export function detailsOf(
  error: unknown,
): { code?: string; line?: number; column?: number } | undefined {
  return CombinedGraphQLErrors.is(error) ? error.errors[0].extensions : undefined;
}

export function messageOf(error: unknown): string {
  if (CombinedGraphQLErrors.is(error)) return error.errors[0].message;
  if (ServerError.is(error))
    return `The server answered with status ${error.statusCode}. Try again in a moment.`;
  if (error instanceof TypeError)
    return "The server does not answer. Check that it is running, and try again.";
  return (error as Error).message;
}
