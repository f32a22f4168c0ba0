// GraphQL over WebSocket. It goes around Apollo, so it passes the same door and checks here.

import type { FastifyRequest } from "fastify";
import {
  type ExecutionArgs,
  type ExecutionResult,
  type FormattedExecutionResult,
  GraphQLError,
  type GraphQLFormattedError,
  type GraphQLSchema,
  getOperationAST,
  parse,
  validate,
} from "graphql";
import { CloseCode, makeServer, type Server, type SubscribePayload } from "graphql-ws";
import type { WebSocket } from "ws";
import type { Caller } from "../access/scopes.js";
import { AccessError, UnavailableError } from "../errors.js";
import type { Context } from "../resolvers/context.js";
import type { Admission } from "./admission.js";
import type { Door } from "./door.js";
import { executionOptions, explain, fault, formatError, noteEnd, withinLimits } from "./errors.js";
import { addIntrospection } from "./introspection-size.js";
import { checkCost } from "./query-cost.js";
import type { Service } from "./service.js";

interface Connection {
  request: FastifyRequest;
  socket: WebSocket;
  service: Service;
  caller?: Caller;
}

const [mostOperations, checkEveryMs, mostUnsentBytes] = [100, 10_000, 32 * 1024 * 1024];
/** Codes with which the WebSocket standard closes a connection. */
const [tooLarge, tryAgainLater] = [1009, 1013];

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
  /** What frees each operation's place and room. It is kept by payload, since clients reuse IDs. */
  const leaving = new WeakMap<SubscribePayload, () => void>();
  const leave = (payload: SubscribePayload): void => {
    leaving.get(payload)?.();
    leaving.delete(payload);
  };
  const sent = (
    result: ExecutionResult,
    { contextValue, document, operationName }: ExecutionArgs,
  ): FormattedExecutionResult =>
    withinLimits(
      { data: result.data, errors: result.errors && shown(result.errors) },
      (contextValue as Context).answer,
      getOperationAST(document, operationName)?.operation === "mutation",
    );
  const server: Server<Connection> = makeServer({
    async onConnect({ extra, connectionParams }): Promise<boolean> {
      const { request, service } = extra;
      const given = Object.entries(connectionParams ?? {}).find(
        ([name]) => name.toLowerCase() === "authorization",
      )?.[1];
      extra.caller = await service.gate.identify(given ?? request.headers.authorization);
      return extra.caller !== undefined && (await isStillGood(extra));
    },
    async onSubscribe({ extra, subscriptions }, _, payload) {
      const { query, variables, operationName } = payload;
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
        const isAbandoned = (): boolean => socket.readyState !== socket.OPEN;
        const contextValue = service.contextFor(caller, request, isAbandoned);
        if (operation) {
          checkCost({ schema, document, operation, variables }, caller, contextValue.db.limits);
          const freePlace =
            operation.operation === "subscription" ? undefined : admission.takePlace();
          leaving.set(payload, () => {
            freePlace?.();
            contextValue.answer.end();
          });
          addIntrospection({ schema, document, operation, variables }, contextValue.answer);
        }
        return {
          schema,
          document,
          operationName,
          variableValues: variables,
          contextValue,
          options: executionOptions,
        };
      } catch (error) {
        leave(payload);
        if (error instanceof GraphQLError) return [error];
        const { message, extensions } = explain(error) ?? fault();
        return [new GraphQLError(message, { extensions })];
      }
    },
    onOperation(_, __, ___, args, result): void {
      const errors = ("errors" in result && result.errors) || [];
      const { watch } = args.contextValue as Context;
      noteEnd(watch, args.operationName, errors, sent({ errors }, args).errors ?? []);
    },
    onNext: (_, __, ___, args, result) => sent(result, args),
    onError: (_, __, ___, errors) => shown(errors),
    // This is called once the last result has been sent.
    onComplete: (_, __, payload) => leave(payload),
  });

  return (socket, request, service) => {
    const connection: Connection = { request, socket, service };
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
              door.checkBody(bytes.length, connection.caller);
              await receive(String(bytes));
            } catch (error) {
              const { message, extensions } = explain(error) ?? fault();
              const code = extensions.code === "BAD_USER_INPUT" ? tooLarge : tryAgainLater;
              const isRefused = error instanceof AccessError;
              socket.close(isRefused ? CloseCode.Forbidden : code, message.slice(0, 120));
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
    const sendAway = (): void => socket.close(tryAgainLater, "The shop is being read anew.");
    service.diverged.addEventListener("abort", sendAway);
    socket.once("close", (code, reason) => {
      service.diverged.removeEventListener("abort", sendAway);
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
