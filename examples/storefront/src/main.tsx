// Gets a token from the shop's server, and then talks to Espalier straight from the browser.

import { ApolloClient, HttpLink, InMemoryCache } from "@apollo/client";
import { SetContextLink } from "@apollo/client/link/context";
import { ApolloProvider } from "@apollo/client/react";
import { createRoot } from "react-dom/client";
import { Storefront } from "./storefront";

interface Session {
  url: string;
  token: string;
  renewAtMs: number;
}

async function openSession(): Promise<Session> {
  const response = await fetch("/session");
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  // A token lasts an hour.
  return { ...body, renewAtMs: Date.now() + 50 * 60_000 };
}

const root = createRoot(document.getElementById("root") as HTMLElement);
try {
  let session = await openSession();
  const signed = new SetContextLink(async () => {
    if (Date.now() > session.renewAtMs) session = await openSession();
    return { headers: { Authorization: `Bearer ${session.token}` } };
  });
  const client = new ApolloClient({
    link: signed.concat(new HttpLink({ uri: session.url })),
    cache: new InMemoryCache(),
    // A list changes with every view and order, so each page asks anew.
    defaultOptions: { watchQuery: { fetchPolicy: "no-cache" } },
  });
  root.render(
    <ApolloProvider client={client}>
      <Storefront />
    </ApolloProvider>,
  );
} catch (error) {
  root.render(<p role="alert">{(error as Error).message}</p>);
}
