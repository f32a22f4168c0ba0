// GraphQL over WebSocket. It goes around Apollo, so it passes the same door and checks here.

import type { FastifyRequest } from "fastify";
import {
  GraphQLError,
  type GraphQLFormattedError,
  type GraphQLSchema,
  getOperationAST,
  parse,
  validate,
} from "graphql";
import { CloseCode, makeServer, type Server } from "graphql-ws";
import type { WebSocket } from "ws";
import type { Caller } from "../access/scopes.js";
import { AccessError, UnavailableError } from "../errors.js";
import type { Context } from "../resolvers/context.js";
import type { Admission } from "./admission.js";
import type { Door } from "./door.js";
import { explain, faultMessage, formatError, noteEnd } from "./errors.js";
import { checkCost } from "./query-cost.js";
import type { Service } from "./service.js";

interface Connection {
  request: FastifyRequest;
  socket: WebSocket;
  service: Service;
  caller?: Caller;
  /** By operation, what gives up its place among the requests in flight. */
  leaving: Map<string, () => void>;
}

const [mostOperations, checkEveryMs, mostUnsentBytes] = [100, 10_000, 32 * 1024 * 1024];

export function socketHandler(
  schema: GraphQLSchema,
  door: Door,
  admission: Admission,
): (socket: WebSocket, request: FastifyRequest, service: Service) => void {
  const shown = (errors: readonly GraphQLError[]): GraphQLFormattedError[] =>
    errors.map((error) => {
      // One with no path came before any field ran, from the query's text or its variables.
      if (!error.path) error.extensions.code ??= "BAD_USER_INPUT";
      return formatError(error.toJSON(), error);
    });
  const leave = ({ leaving }: Connection, id: string): void => {
    leaving.get(id)?.();
    leaving.delete(id);
  };
  const server: Server<Connection> = makeServer({
    async onConnect({ extra, connectionParams }): Promise<boolean> {
      const { request, service } = extra;
      const given = Object.entries(connectionParams ?? {}).find(
        ([name]) => name.toLowerCase() === "authorization",
      )?.[1];
      extra.caller = await service.gate.identify(given ?? request.headers.authorization);
      return extra.caller !== undefined && (await isStillGood(extra));
    },
    async onSubscribe({ extra, subscriptions }, id, { query, variables, operationName }) {
      const { request, socket, service, caller } = extra;
      try {
        await door.count(caller, request.ip);
        if (Object.keys(subscriptions).length > mostOperations)
          throw new UnavailableError(
            `A connection may have ${mostOperations} operations at a time.`,
          );
        door.checkQuery(query, caller);
        const document = parse(query);
        const mistakes = validate(schema, document);
        if (mistakes.length > 0) return mistakes;
        const operation = getOperationAST(document, operationName);
        if (operation)
          checkCost({ schema, document, operation, variables }, caller, service.limits);
        if (operation && operation.operation !== "subscription")
          extra.leaving.set(id, admission.takePlace());
        const contextValue = service.contextFor(
          caller,
          request,
          () => socket.readyState !== socket.OPEN,
        );
        return { schema, document, operationName, variableValues: variables, contextValue };
      } catch (error) {
        if (error instanceof GraphQLError) return [error];
        const { message, extensions } = explain(error) ?? {
          message: faultMessage,
          extensions: { code: "INTERNAL_SERVER_ERROR" },
        };
        return [new GraphQLError(message, { extensions })];
      }
    },
    onOperation({ extra }, id, _, { contextValue, operationName }, result): void {
      leave(extra, id);
      const errors = ("errors" in result && result.errors) || [];
      noteEnd((contextValue as Context).watch, operationName, errors, shown(errors));
    },
    onNext: (_, __, ___, ____, result) =>
      result.errors ? { ...result, errors: shown(result.errors) } : undefined,
    onError({ extra }, id, _, errors) {
      leave(extra, id);
      return shown(errors);
    },
  });

  return (socket, request, service) => {
    const connection: Connection = { request, socket, service, leaving: new Map() };
    const closed = server.opened(
      {
        protocol: socket.protocol,
        async send(text): Promise<void> {
          if (socket.bufferedAmount > mostUnsentBytes) socket.terminate();
          else await new Promise((sent) => socket.send(text, sent));
        },
        close: (code, reason) => socket.close(code, reason),
        onMessage: (receive) =>
          socket.on("message", async (bytes: Buffer) => {
            try {
              if (door.hasSmallBodies(connection.caller)) door.checkSmallBody(bytes.length);
              await receive(String(bytes));
            } catch (error) {
              const code =
                error instanceof AccessError
                  ? CloseCode.Forbidden
                  : explain(error)?.extensions.code === "BAD_USER_INPUT"
                    ? 1009
                    : 1013;
              socket.close(code, (explain(error)?.message ?? faultMessage).slice(0, 120));
            }
          }),
      },
      connection,
    );
    let hasAnswered = true;
    socket.on("pong", () => {
      hasAnswered = true;
    });
    const checking = setInterval(async () => {
      if (!hasAnswered) return socket.terminate();
      hasAnswered = false;
      socket.ping();
      if (connection.caller && !(await isStillGood(connection).catch(() => true)))
        socket.close(CloseCode.Forbidden, "Forbidden");
    }, checkEveryMs);
    socket.once("close", (code, reason) => {
      clearInterval(checking);
      void closed(code, String(reason));
    });
  };
}

function isStillGood({ service, caller }: Connection): Promise<boolean> {
  return service.gate.confirm(caller).then(
    () => true,
    (error) => (error instanceof AccessError ? false : Promise.reject(error)),
  );
}
