// The shop's own server: the only place that holds a key. It gives the browser a token for one user.

import type { RequestListener } from "node:http";

const query = `mutation ($userId: ID!) {
  createUserToken(input: { userId: $userId }) { token userErrors { message } }
}`;

export function sessions(environment: NodeJS.ProcessEnv): RequestListener {
  // A real shop takes the user from its own session cookie, and never from what the browser says.
  const {
    ESPALIER_URL: url = "http://127.0.0.1:4000/graphql",
    ESPALIER_KEY: key,
    SHOPPER: userId = "bea-dubois-1",
  } = environment;
  return async (_, response) => {
    response.setHeader("Content-Type", "application/json").setHeader("Cache-Control", "no-store");
    try {
      const answer = await fetch(url, {
        method: "POST",
        headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
        body: JSON.stringify({ query, variables: { userId } }),
      });
      const { data, errors } = await answer.json();
      const [problem] = errors ?? data.createUserToken.userErrors;
      if (problem) throw new Error(problem.message);
      response.end(JSON.stringify({ url, token: data.createUserToken.token }));
    } catch (error) {
      response.statusCode = 502;
      response.end(
        JSON.stringify({
          message: `Check ESPALIER_URL and ESPALIER_KEY: ${(error as Error).message}`,
        }),
      );
    }
  };
}
