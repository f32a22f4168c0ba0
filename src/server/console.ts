// The web console's files. They hold no data and no key: the console asks the API like any client.

import { fileURLToPath } from "node:url";
import staticFiles from "@fastify/static";
import type { FastifyInstance } from "fastify";

const root = fileURLToPath(new URL("../../dist/console", import.meta.url));

/** Only items' pictures may come from elsewhere. The rule editor writes its own style sheet. */
const policy = [
  "default-src 'self'",
  "img-src * data:",
  "style-src 'self' 'unsafe-inline'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

export async function addConsole(app: FastifyInstance): Promise<void> {
  app.get("/", (_, reply) => reply.redirect("/console/"));
  await app.register(staticFiles, {
    root,
    prefix: "/console",
    redirect: true,
    setHeaders(response): void {
      response.setHeader("Content-Security-Policy", policy);
      response.setHeader("Referrer-Policy", "no-referrer");
      response.setHeader("X-Content-Type-Options", "nosniff");
    },
  });
}
