// /graphql, over HTTP and WebSocket, and /subgraph.

import { Transform } from "node:stream";
import type { ApolloServer } from "@apollo/server";
import { fastifyApolloHandler } from "@as-integrations/fastify";
import websocket from "@fastify/websocket";
import { once } from "es-toolkit/function";
import type { FastifyInstance, FastifyRequest, RouteHandlerMethod, RouteOptions } from "fastify";
import type { GraphQLSchema } from "graphql";
import { handleProtocols } from "graphql-ws";
import type { Caller } from "../access/scopes.js";
import type { Limits } from "../limits.js";
import type { Context } from "../resolvers/context.js";
import type { EntityNames } from "../resolvers/entity-names.js";
import { createSchema } from "../resolvers/schema.js";
import { Admission } from "./admission.js";
import { Door } from "./door.js";
import { renderExplorer } from "./explorer.js";
import { startApollo } from "./graphql.js";
import type { Service } from "./service.js";
import { socketHandler } from "./websocket.js";

const mostUnreadMs = 30_000;

export async function addGraphqlRoutes(
  app: FastifyInstance,
  ready: () => Service,
  limits: Limits,
  entities: EntityNames,
): Promise<void> {
  const [admission, door] = [new Admission(limits), new Door(limits)];
  const callers = new WeakMap<FastifyRequest, Caller | undefined>();
  const contexts = new WeakMap<FastifyRequest, Context>();

  const started: ApolloServer<Context>[] = [];
  app.addHook("onClose", () => Promise.all(started.map((apollo) => apollo.stop())));

  async function executorOf(schema: GraphQLSchema): Promise<RouteHandlerMethod> {
    const apollo = await startApollo(schema);
    started.push(apollo);
    return fastifyApolloHandler(apollo, {
      context: async (request) => contexts.get(request) as Context,
    });
  }

  function routeFor(url: string, execute: RouteHandlerMethod): Omit<RouteOptions, "method"> {
    return {
      url,
      async onRequest(request, reply): Promise<void> {
        const { gate } = ready();
        // An open socket is not in flight. Its operations are, and its key comes in its first message.
        if (request.ws) return;
        admission.enter(request, reply);
        const caller = await gate.identify(request.headers.authorization);
        callers.set(request, caller);
        await door.count(caller, request.ip);
        reply.header("Cache-Control", "no-store");
      },
      async preParsing(request, reply, body) {
        if (request.method !== "POST") return body;
        const admitLarge = async (sizeBytes: number): Promise<void> => {
          door.checkBody(sizeBytes, callers.get(request));
          await admission.makeRoom(request, reply, sizeBytes);
        };
        const declared = request.headers["content-length"];
        if (declared === undefined)
          return body.pipe(pausedPast(limits.browserBodyBytes, () => admitLarge(Infinity)));
        if (Number(declared) > limits.browserBodyBytes) await admitLarge(Number(declared));
        return body;
      },
      handler(request, reply) {
        const caller = callers.get(request);
        const { query } = ((request.method === "GET" ? request.query : request.body) ?? {}) as {
          query?: unknown;
        };
        door.checkQuery(query, caller);
        const context = ready().contextFor(caller, request, () => reply.raw.destroyed);
        contexts.set(request, context);
        return admission.keepDuring(request, async () => {
          try {
            return await execute.call(this, request, reply);
          } finally {
            // A client that stops reading would keep its answer's room for ever.
            if (context.answer.isLarge) reply.raw.setTimeout(mostUnreadMs);
            admission.whenSent(request, reply, () => context.answer.end());
          }
        });
      },
    };
  }

  await app.register(websocket, { options: { handleProtocols, maxPayload: limits.bodyBytes } });
  const schema = createSchema();
  const api = routeFor("/graphql", await executorOf(schema));
  const onSocket = socketHandler(schema, door, admission);
  app.route({ ...api, method: "POST" });
  app.route({
    ...api,
    method: "GET",
    async preHandler({ headers }, reply) {
      if (!headers.accept?.includes("text/html")) return;
      return reply.type("text/html; charset=utf-8").send(await renderExplorer(ready().explorer));
    },
    wsHandler: (socket, request) => onSocket(socket, request, ready()),
  });
  // Federation takes a tenth of a start, and most shops have no gateway.
  const subgraphExecutor = once(async () =>
    executorOf((await import("../resolvers/subgraph.js")).createSubgraph(entities)),
  );
  const subgraph = routeFor("/subgraph", async (request, reply) =>
    (await subgraphExecutor()).call(app, request, reply),
  );
  app.route({ ...subgraph, method: ["GET", "POST"] });
}

/** Passes a body on, but no more than `mostBytes` of it until `admit` has settled. */
function pausedPast(mostBytes: number, admit: () => Promise<void>): Transform {
  let sizeBytes = 0;
  return new Transform({
    transform(piece: Buffer, _, done): void {
      const crosses = sizeBytes <= mostBytes && sizeBytes + piece.length > mostBytes;
      sizeBytes += piece.length;
      if (crosses) admit().then(() => done(null, piece), done);
      else done(null, piece);
    },
  });
}
