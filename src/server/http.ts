// The HTTP server. It takes its port before anything else is opened, so a port in use changes
// nothing, and it answers liveness checks while the catalog and the model load.

import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout } from "node:timers/promises";
import cors from "@fastify/cors";
import Fastify, { type FastifyRequest } from "fastify";
import { has, type Scope } from "../access/scopes.js";
import { AccessError, InputError, UnavailableError } from "../errors.js";
import type { Kind } from "../import/fields.js";
import type { Limits } from "../limits.js";
import { entityNamesIn } from "../resolvers/entity-names.js";
import { outageOf } from "../store/database/failures.js";
import { addConsole } from "./console.js";
import { fault } from "./errors.js";
import { addGraphqlRoutes } from "./graphql-routes.js";
import { errorHandler } from "./http-errors.js";
import type { Service } from "./service.js";

export interface Address {
  host: string;
  port: number;
}

export interface HttpServer {
  url: string;
  /** While it has no service, the server is alive but not ready. */
  serve(service: Service | undefined): void;
  /** Says that it is not ready, goes on answering for that long, and finishes the requests in flight. */
  close(drainSeconds?: number): Promise<void>;
}

/** A readiness check that hangs has failed. */
const readyWithinMs = 2_000;

const startingMessage = "The server is starting. Try again.";

const importScopes: Record<Kind, Scope> = {
  items: "WRITE_CATALOG",
  users: "WRITE_USERS",
  events: "RECORD_EVENTS",
};

export async function listen(
  address: Address,
  limits: Limits,
  environment = process.env,
): Promise<HttpServer> {
  let service: Service | undefined;
  let isClosing = false;
  const ready = (): Service => {
    if (service) return service;
    throw new UnavailableError(startingMessage);
  };
  /** Of the scopes in a list, one is enough. */
  const readyFor = async (
    { headers }: FastifyRequest,
    ...needs: (Scope | Scope[])[]
  ): Promise<Service> => {
    const caller = await ready().gate.identify(headers.authorization);
    await ready().gate.confirm(caller);
    const choices = needs.map((need) => [need].flat());
    if (choices.every((some) => some.some((scope) => caller && has(caller, scope)))) return ready();
    const scopes = choices.map((some) => some.join(" or ")).join(" and ");
    throw new AccessError("FORBIDDEN", `This needs a key with the scope ${scopes}.`);
  };
  const [origin, entities] = [originsIn(environment), entityNamesIn(environment)];

  // A request on a connection that is open already is answered, also while the server closes.
  const app = Fastify({
    bodyLimit: limits.bodyBytes,
    genReqId: requestIdOf,
    return503OnClosing: false,
    // A set or a variable may be named __proto__. JSON.parse makes that a plain key, as it does over WebSocket.
    onProtoPoisoning: "ignore",
    onConstructorPoisoning: "ignore",
  });
  app.setErrorHandler(errorHandler(limits));
  app.addHook("onSend", (request, reply, _, done) => {
    reply.header("X-Request-Id", request.id);
    if (isClosing) reply.header("Connection", "close");
    done();
  });
  await app.register(cors, {
    origin,
    methods: ["GET", "POST"],
    exposedHeaders: ["Retry-After", "X-Request-Id"],
    maxAge: 600,
  });
  await addConsole(app);
  app.get("/healthz", async () => ({ status: "alive", problem: service?.health.problem }));
  app.get("/readyz", async (_, reply) => {
    const obstacle = isClosing ? "The server is stopping." : await obstacleToLists(service);
    const problem = service?.health.problem ?? obstacle;
    if (obstacle) return reply.code(503).send({ status: "not ready", problem });
    // With a full disk, a load balancer should go on sending lists here.
    return { status: problem ? "read-only" : "ready", problem };
  });
  app.get("/metrics", async (request, reply) => {
    const { metrics } = await readyFor(request, "READ");
    return reply.type("text/plain; version=0.0.4").send(await metrics.text());
  });
  app.register(async (files) => {
    // The body is left unread, whatever its type, until the key has been checked.
    files.removeAllContentTypeParsers();
    files.addContentTypeParser("*", (_request, _body, done) => done(null));
    for (const [kind, scope] of Object.entries(importScopes)) {
      // With READ, since the report tells what is stored, and since a key for events alone may be in a browser.
      files.post(`/import/${kind}`, async (request, reply) =>
        (await readyFor(request, scope, "READ")).uploads.receive(kind as Kind, request, reply),
      );
    }
    // It writes nothing.
    files.post("/import/any", async (request, reply) =>
      (await readyFor(request, Object.values(importScopes), "READ")).uploads.receive(
        "any",
        request,
        reply,
      ),
    );
  });
  await addGraphqlRoutes(app, ready, limits, entities);

  const sockets = new Set<Socket>();
  app.server.on("connection", (socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  const close = async (drainSeconds = 0): Promise<void> => {
    isClosing = true;
    await setTimeout(1000 * drainSeconds);
    // Node does not count one that was opened ahead of its first request as idle, and would wait for it.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    await app.close();
  };
  try {
    // The default of 511 is less than a burst of clients, each of which should get its refusal.
    await app.listen({ host: address.host, port: address.port, backlog: 4096 });
  } catch (error) {
    await close();
    throw cannotListen(address, error as NodeJS.ErrnoException);
  }
  const { port } = app.server.address() as AddressInfo;
  const host = address.host.includes(":") ? `[${address.host}]` : address.host;
  return {
    url: `http://${host}:${port}`,
    serve(started): void {
      service = started;
    },
    close,
  };
}

async function obstacleToLists(service: Service | undefined): Promise<string | undefined> {
  if (!service) return startingMessage;
  return Promise.race([
    service.checkLists().then(
      () => undefined,
      (error) => outageOf(error)?.message ?? fault().message,
    ),
    setTimeout(readyWithinMs, "The database or the model does not answer.", { ref: false }),
  ]);
}

function originsIn({ ESPALIER_CORS_ORIGINS: list = "" }: NodeJS.ProcessEnv): string[] | "*" {
  if (list.trim() === "*") return "*";
  return list
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((given) => {
      if (/^https?:\/\/[^/*]+\/?$/i.test(given) && URL.canParse(given))
        return new URL(given).origin;
      throw new InputError(
        `ESPALIER_CORS_ORIGINS has "${given}". Give origins such as https://shop.example, with commas, or * for all.`,
      );
    });
}

/** The caller's own, if it is safe to write into a header and a log. */
function requestIdOf({ headers }: IncomingMessage): string {
  const given = `${headers["x-request-id"] ?? ""}`;
  return /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
}

function cannotListen({ host, port }: Address, { code, message }: NodeJS.ErrnoException): Error {
  return new InputError(
    code === "EADDRINUSE"
      ? `Port ${port} on ${host} is in use. Stop what is using it, or choose another with --port.`
      : `Cannot listen on ${host}, port ${port} (${message}). Check --host and --port.`,
  );
}
