// The page on which people try queries. It holds all its scripts, so it works offline.

export interface ExplorerOptions {
  /** Filled into the headers for whoever opens the page, so only for a demo on this machine. */
  key?: string;
  /** Each opens in a tab. */
  queries?: string[];
}

const firstQuery = `# Put a key into the Headers tab below.
{
  recommendations(first: 5) {
    edges { rank source node { id title } }
  }
}
`;

export async function renderExplorer({
  key,
  queries = [firstQuery],
}: ExplorerOptions): Promise<string> {
  // Megabytes of script, which a server that nobody opens in a browser need not hold.
  const { renderGraphiQL } = await import("@graphql-yoga/render-graphiql");
  const headers = JSON.stringify({ Authorization: `Bearer ${key ?? "YOUR_KEY"}` }, null, 2);
  return renderGraphiQL({
    title: "Espalier",
    endpoint: "/graphql",
    defaultTabs: queries.map((query) => ({ query, headers })),
    defaultHeaders: headers,
    shouldPersistHeaders: false,
  });
}
