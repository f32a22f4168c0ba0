// Puts every field behind the audience that the schema declares for it, whichever way a request came.

import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLSchema,
  getDirectiveValues,
  isObjectType,
} from "graphql";
import { unknownCaller } from "../access/gate.js";
import { type Caller, has, type Scope } from "../access/scopes.js";
import { AccessError } from "../errors.js";
import type { Context } from "./context.js";

type Field = GraphQLField<unknown, Context>;
type Resolver = NonNullable<Field["resolve"]>;
type Admission = (caller: Caller | undefined, args: { preview?: boolean; draft?: unknown }) => void;

/** Throws if a field declares nothing. `unmarked` names those that a library adds, with null for one that is open to all. */
export function guardSchema(
  schema: GraphQLSchema,
  unmarked: Record<string, string[] | null> = {},
): GraphQLSchema {
  const directive = schema.getDirective("access");
  const declared = ({ astNode }: Field | GraphQLObjectType): string[] | undefined =>
    (directive && astNode ? getDirectiveValues(directive, astNode)?.to : undefined) as
      | string[]
      | undefined;
  const [query, mutation, subscription] = [
    schema.getQueryType(),
    schema.getMutationType(),
    schema.getSubscriptionType(),
  ];
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || type.name.startsWith("__")) continue;
    const isRoot = type === query || type === mutation || type === subscription;
    for (const field of Object.values<Field>(type.getFields())) {
      const name = `${type.name}.${field.name}`;
      if (unmarked[name] === null) continue;
      const audience = declared(field) ?? (isRoot ? undefined : declared(type)) ?? unmarked[name];
      if (!audience || (isRoot && audience.includes("PARENT")))
        throw new Error(`${name} does not say who may use it. Give it @access.`);
      if (audience.includes("PARENT")) continue;
      const admit = admission(name, audience);
      const { resolve = defaultFieldResolver, subscribe } = field;
      if (type === query) field.resolve = whileConfirming(admit, resolve);
      else if (type === mutation) field.resolve = afterConfirming(admit, resolve);
      else if (subscribe) field.subscribe = afterConfirming(admit, subscribe);
      else {
        field.resolve = (source, args, context, info): unknown => {
          admit(context.caller, args);
          return resolve(source, args, context, info);
        };
      }
    }
  }
  return schema;
}

function admission(name: string, audience: string[]): Admission {
  const scopes = audience.filter((one) => one !== "TOKEN") as Scope[];
  const takesTokens = scopes.length < audience.length;
  const message = `${name} needs a key with the scope ${scopes.join(" or ")}${takesTokens ? ", or a user token" : ""}.`;
  return (caller, { preview, draft }) => {
    if (!caller) throw new AccessError("UNAUTHENTICATED", unknownCaller);
    // A list that is only tried serves no shopper, and tells a reader nothing that they may not read.
    if ((preview || draft != null) && has(caller, "READ")) return;
    if (caller.token ? !takesTokens : !scopes.some((scope) => has(caller, scope)))
      throw new AccessError("FORBIDDEN", message);
  };
}

/** Confirms the caller first, so that a revoked key is told so, and not which scope it lacks. */
function afterConfirming(admit: Admission, resolve: Resolver): Resolver {
  return async (source, args, context, info) => {
    await context.confirm();
    admit(context.caller, args);
    return resolve(source, args, context, info);
  };
}

/** A query changes nothing, so it may start at once. Its first read then shares the check's round trip. */
function whileConfirming(admit: Admission, resolve: Resolver): Resolver {
  return async (source, args, context, info) => {
    const confirming = context.confirm();
    const resolving = (async (): Promise<unknown> => {
      admit(context.caller, args);
      return resolve(source, args, context, info);
    })();
    resolving.catch(() => {});
    await confirming;
    return resolving;
  };
}
