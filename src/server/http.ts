// The HTTP server. It takes its port before anything else is opened, so a port in use changes
// nothing, and it answers liveness checks while the catalog and the model load.

import type { AddressInfo } from "node:net";
import { fastifyApolloHandler } from "@as-integrations/fastify";
import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import { InputError } from "../errors.js";
import { type Limits, limitVariable } from "../limits.js";
import type { Context } from "../resolvers/context.js";
import { Admission } from "./admission.js";
import { type ExplorerOptions, renderExplorer } from "./explorer.js";
import { startApollo } from "./graphql.js";

export interface Address {
  host: string;
  port: number;
}

export interface Service {
  contextFor(authorization: string | undefined): Omit<Context, "isAbandoned">;
  /** Fails if requests would. */
  check(): Promise<unknown>;
  explorer: ExplorerOptions;
}

export interface HttpServer {
  url: string;
  /** Until this is called, the server is alive but not ready. */
  serve(service: Service): void;
  /** Finishes the requests in flight. */
  close(): Promise<void>;
}

export async function listen(address: Address, limits: Limits): Promise<HttpServer> {
  let service: Service | undefined;
  const ready = (): Service => {
    if (service) return service;
    throw unavailable("The server is starting. Try again.");
  };
  const apollo = await startApollo();
  const graphql = fastifyApolloHandler(apollo, {
    context: async ({ headers }, { raw }) => ({
      ...ready().contextFor(headers.authorization),
      isAbandoned: () => raw.destroyed,
    }),
  });

  const admission = new Admission(limits.requestsInFlight);
  const busy = unavailable(
    `The server is busy with ${limits.requestsInFlight} requests (${limitVariable("requestsInFlight")}). Try again.`,
  );
  const app = Fastify({ bodyLimit: limits.bodyBytes });
  app.setErrorHandler(({ code, message, statusCode = 500 }: FastifyError, _, reply) => {
    const tooLarge = `The request's body is past the limit of ${limits.bodyBytes} bytes (${limitVariable("bodyBytes")}).`;
    const isTooLarge = code === "FST_ERR_CTP_BODY_TOO_LARGE";
    if (statusCode === 503) reply.header("Retry-After", 1);
    const extensions = { code: statusCode < 500 ? "BAD_REQUEST" : "UNAVAILABLE" };
    reply
      .code(statusCode)
      .send({ errors: [{ message: isTooLarge ? tooLarge : message, extensions }] });
  });
  app.get("/", (_, reply) => reply.redirect("/graphql"));
  app.get("/healthz", async () => ({ status: "alive" }));
  app.get("/readyz", async (_, reply) => {
    const isReady = await service?.check().then(
      () => true,
      () => false,
    );
    return reply.code(isReady ? 200 : 503).send({ status: isReady ? "ready" : "not ready" });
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

  const close = async (): Promise<void> => {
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

function unavailable(message: string): Error {
  return Object.assign(new Error(message), { statusCode: 503 });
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
