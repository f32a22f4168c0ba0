// /graphql, over HTTP and WebSocket, and /subgraph.

import { Transform } from "node:stream";
import { fastifyApolloHandler } from "@as-integrations/fastify";
import websocket from "@fastify/websocket";
import type { FastifyInstance, FastifyRequest, RouteOptions } from "fastify";
import type { GraphQLSchema } from "graphql";
import { handleProtocols } from "graphql-ws";
import type { Caller } from "../access/scopes.js";
import type { Limits } from "../limits.js";
import type { Context } from "../resolvers/context.js";
import { createSchema } from "../resolvers/schema.js";
import { createSubgraph, type EntityNames } from "../resolvers/subgraph.js";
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

  async function routeFor(
    url: string,
    schema: GraphQLSchema,
  ): Promise<Omit<RouteOptions, "method">> {
    const apollo = await startApollo(schema);
    app.addHook("onClose", () => apollo.stop());
    const execute = fastifyApolloHandler(apollo, {
      context: async (request) => contexts.get(request) as Context,
    });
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
  const api = await routeFor("/graphql", schema);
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
  const subgraph = await routeFor("/subgraph", createSubgraph(entities));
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
