// The console's one way to the server: the public GraphQL API, with the viewer's key.

import {
  ApolloClient,
  ApolloLink,
  CombinedGraphQLErrors,
  HttpLink,
  InMemoryCache,
  RefetchEventManager,
  ServerError,
} from "@apollo/client";
import { ErrorLink } from "@apollo/client/link/error";
import { RetryLink } from "@apollo/client/link/retry";
import { filter, fromEvent, merge, type Observable, throttleTime } from "rxjs";

export function createClient(key: string, onRefused?: () => void): ApolloClient {
  const watch = new ErrorLink(({ error }) => {
    if (detailsOf(error)?.code === "UNAUTHENTICATED") onRefused?.();
  });
  return new ApolloClient({
    link: ApolloLink.from([
      watch,
      // Every change that the console makes may be sent twice, so a lost answer is simply asked for again.
      new RetryLink({ attempts: { max: 3, retryIf: isLostAnswer } }),
      new HttpLink({ uri: "../graphql", headers: { Authorization: `Bearer ${key}` } }),
    ]),
    refetchEventManager: new RefetchEventManager({ sources: { windowFocus: onReturn } }),
    cache: new InMemoryCache(),
    // Colleagues and feeds change the shop all the time, so nothing is shown from memory.
    defaultOptions: {
      query: { fetchPolicy: "no-cache" },
      watchQuery: { fetchPolicy: "no-cache", skipPollAttempt: () => document.hidden },
      mutate: { fetchPolicy: "no-cache" },
    },
    devtools: { enabled: false },
  });
}

function isLostAnswer(error: unknown): boolean {
  return error instanceof TypeError || (ServerError.is(error) && error.statusCode >= 502);
}

/** When someone comes back to this tab, or to its window. */
function onReturn(): Observable<Event> {
  return merge(fromEvent(document, "visibilitychange"), fromEvent(window, "focus")).pipe(
    filter(() => !document.hidden),
    throttleTime(200),
  );
}

/** The message, if the error is a mistake in a rule. */
export function ruleMistakeOf(error: unknown): string | undefined {
  return detailsOf(error)?.line === undefined ? undefined : messageOf(error);
}

export function detailsOf(error: unknown): { code?: string; line?: number } | undefined {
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
