// The page on which people try queries. It holds all its scripts, so it works offline.

export interface ExplorerOptions {
  /** Filled into the headers for whoever opens the page, so only for a demo on this machine. */
  key?: string;
  query?: string;
}

const firstQuery = `# Put the admin key into the Headers tab below.
{
  recommendations(first: 5) {
    edges { rank source node { id title } }
  }
}
`;

export async function renderExplorer({ key, query }: ExplorerOptions): Promise<string> {
  // Megabytes of script, which a server that nobody opens in a browser need not hold.
  const { renderGraphiQL } = await import("@graphql-yoga/render-graphiql");
  return renderGraphiQL({
    title: "Espalier",
    endpoint: "/graphql",
    defaultQuery: query ?? firstQuery,
    headers: JSON.stringify({ Authorization: `Bearer ${key ?? "ADMIN_KEY"}` }, null, 2),
    shouldPersistHeaders: false,
  });
}
