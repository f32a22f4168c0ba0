// The HTTP server. It takes its port before anything else is opened, so a port in use changes
// nothing, and it answers liveness checks while the catalog and the model load.

import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { fastifyApolloHandler } from "@as-integrations/fastify";
import Fastify, { type FastifyInstance, type FastifyRequest } from "fastify";
import { InputError } from "../errors.js";
import { fieldsOf, type Kind } from "../import/fields.js";
import { type Limits, limitVariable } from "../limits.js";
import { Admission } from "./admission.js";
import { renderExplorer } from "./explorer.js";
import { startApollo } from "./graphql.js";
import { errorHandler, httpError } from "./http-errors.js";
import type { Service } from "./service.js";

export interface Address {
  host: string;
  port: number;
}

export interface HttpServer {
  url: string;
  /** Until this is called, the server is alive but not ready. */
  serve(service: Service): void;
  /** Says that it is not ready, goes on answering for that long, and finishes the requests in flight. */
  close(drainSeconds?: number): Promise<void>;
}

/** A readiness check that hangs has failed. */
const readyWithinMs = 2_000;

export async function listen(address: Address, limits: Limits): Promise<HttpServer> {
  let service: Service | undefined;
  let isClosing = false;
  const ready = (): Service => {
    if (service) return service;
    throw httpError(503, "The server is starting. Try again.");
  };
  const readyForAdmin = ({ headers }: FastifyRequest): Service => {
    if (ready().isAdmin(headers.authorization)) return ready();
    throw httpError(
      401,
      'The key is missing or wrong. Send the admin key in the header "Authorization: Bearer KEY".',
    );
  };
  const apollo = await startApollo();
  const graphql = fastifyApolloHandler(apollo, {
    context: async ({ id, headers }, { raw }) => ({
      ...ready().contextFor(id, headers),
      isAbandoned: () => raw.destroyed,
    }),
  });

  const admission = new Admission(limits.requestsInFlight);
  const busy = httpError(
    503,
    `The server is busy with ${limits.requestsInFlight} requests (${limitVariable("requestsInFlight")}). Try again.`,
  );
  // A request on a connection that is open already is answered, also while the server closes.
  const app = Fastify({
    bodyLimit: limits.bodyBytes,
    genReqId: requestIdOf,
    return503OnClosing: false,
  });
  app.setErrorHandler(errorHandler(limits));
  app.addHook("onSend", (request, reply, _, done) => {
    reply.header("X-Request-Id", request.id);
    if (isClosing) reply.header("Connection", "close");
    done();
  });
  app.get("/", (_, reply) => reply.redirect("/graphql"));
  app.get("/healthz", async (_, reply) =>
    service?.isBroken()
      ? reply.code(503).send({ status: "must be restarted" })
      : { status: "alive" },
  );
  app.get("/readyz", async (_, reply) => {
    const isReady =
      !isClosing &&
      (await Promise.race([service?.isReady(), setTimeout(readyWithinMs, false, { ref: false })]));
    return reply.code(isReady ? 200 : 503).send({ status: isReady ? "ready" : "not ready" });
  });
  app.get("/metrics", async (request, reply) =>
    reply.type("text/plain; version=0.0.4").send(await readyForAdmin(request).metrics.text()),
  );
  app.register(async (files) => {
    // The body is left unread, whatever its type, until the key has been checked.
    files.removeAllContentTypeParsers();
    files.addContentTypeParser("*", (_request, _body, done) => done(null));
    for (const kind of Object.keys(fieldsOf) as Kind[])
      files.post(`/import/${kind}`, (request, reply) =>
        readyForAdmin(request).uploads.receive(kind, request, reply),
      );
  });
  app.route({
    url: "/graphql",
    method: ["GET", "POST"],
    onRequest: (request, reply, done) => done(admission.enter(request, reply) ? undefined : busy),
    async preHandler({ method, headers }, reply) {
      const { explorer } = ready();
      if (method !== "GET" || !headers.accept?.includes("text/html")) return;
      return reply.type("text/html; charset=utf-8").send(await renderExplorer(explorer));
    },
    handler(request, reply) {
      return admission.keepDuring(request, async () => graphql.call(this, request, reply));
    },
  });

  const close = async (drainSeconds = 0): Promise<void> => {
    isClosing = true;
    await setTimeout(1000 * drainSeconds);
    await app.close();
    await apollo.stop();
  };
  const port = await bind(app, address).catch(async (error: Error) => {
    await close();
    throw error;
  });
  const host = address.host.includes(":") ? `[${address.host}]` : address.host;
  return {
    url: `http://${host}:${port}`,
    serve(started: Service): void {
      service = started;
    },
    close,
  };
}

/** The caller's own, if it is safe to write into a header and a log. */
function requestIdOf({ headers }: IncomingMessage): string {
  const given = `${headers["x-request-id"] ?? ""}`;
  return /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
}

async function bind(app: FastifyInstance, { host, port }: Address): Promise<number> {
  try {
    // The default of 511 is less than a burst of clients, each of which should get its refusal.
    await app.listen({ host, port, backlog: 4096 });
    return (app.server.address() as AddressInfo).port;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === "EADDRINUSE"
        ? `Port ${port} on ${host} is in use. Stop what is using it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port} (${message}). Check --host and --port.`,
    );
  }
}
