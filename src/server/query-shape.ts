// Refuses a query whose very validation would be expensive. It runs before anything else reads the text.

import {
  type DocumentNode,
  GraphQLError,
  Kind,
  Lexer,
  parse,
  type SelectionSetNode,
  Source,
  TokenKind,
} from "graphql";
import { InputError } from "../errors.js";
import { checkLimit, type Limits, limitVariable } from "../limits.js";
import { fragmentsOf } from "../resolvers/meter.js";

/** The parser recurses, so deep nesting would overflow the stack. */
const mostBrackets = 64;
/** Validation compares every two selections that are merged into one field. */
const mostMerged = 32;
/** An alias is repeated in the path of every error below it. */
const longestName = 512;
const opening = new Set<TokenKind>([TokenKind.BRACE_L, TokenKind.BRACKET_L]);
const closing = new Set<TokenKind>([TokenKind.BRACE_R, TokenKind.BRACKET_R]);

/**
 * Gives true if the text would pass for any caller. `mayBeLong` admits long arguments, such as a
 * writer's rows. Syntax errors are left for later.
 */
export function checkShape(text: string, mayBeLong: boolean, limits: Limits): boolean {
  try {
    const length = checkTokens(text, mayBeLong, limits);
    checkSelections(parse(text, { noLocation: true }), limits);
    return length <= limits.queryTokens;
  } catch (error) {
    if (error instanceof GraphQLError) return false;
    throw error;
  }
}

/** Gives the number of tokens or of lines, whichever is greater. */
function checkTokens(text: string, mayBeLong: boolean, limits: Limits): number {
  const lexer = new Lexer(new Source(text));
  let [count, outside, depth, isInArguments] = [0, 0, 0, false];
  for (let { kind } = lexer.advance(); kind !== TokenKind.EOF; { kind } = lexer.advance()) {
    if (kind === TokenKind.PAREN_L || kind === TokenKind.PAREN_R)
      isInArguments = kind === TokenKind.PAREN_L;
    depth += Number(opening.has(kind)) - Number(closing.has(kind));
    if (depth > mostBrackets) throw tooMany(mostBrackets, "brackets inside one another");
    if (kind === TokenKind.NAME && lexer.token.value.length > longestName)
      throw new InputError(`The query has a name of more than ${longestName} characters.`);
    // Each error finds its place by going through all the lines before it.
    if (!mayBeLong && lexer.token.line > limits.queryTokens)
      throw past("lines", limits, "queryTokens");
    count++;
    if (!mayBeLong || !isInArguments) outside++;
    if (outside > limits.queryTokens) throw past("words and marks", limits, "queryTokens");
  }
  return Math.max(count, lexer.token.line);
}

function tooMany(most: number, what: string): InputError {
  return new InputError(`The query has more than ${most} ${what}.`);
}

function past(what: string, limits: Limits, name: keyof Limits): InputError {
  return tooMany(limits[name], `${what} (${limitVariable(name)})`);
}

/** Checks the depth and the number of fields. A fragment counts once for each place that uses it. */
function checkSelections(document: DocumentNode, limits: Limits): void {
  const fragments = fragmentsOf(document);
  const reached = new Set<unknown>();
  let count = 0;

  function visit(sets: SelectionSetNode[], depth: number, isIntrospection: boolean): void {
    // The standard introspection query is deep, and graphql-js limits it by a rule of its own. Here
    // it is stopped only at a depth that means a circle of fragments.
    if (!isIntrospection || depth > mostBrackets)
      checkLimit("The query's depth", depth, limits, "queryDepth");
    const merged = new Map<string, { name: string; times: number; sets: SelectionSetNode[] }>();
    const spread = new Set<string>();
    for (const open = [...sets]; open.length > 0; ) {
      for (const selection of open.pop()?.selections ?? []) {
        if (++count > limits.queryFields) throw past("fields", limits, "queryFields");
        if (selection.kind === Kind.INLINE_FRAGMENT) open.push(selection.selectionSet);
        else if (selection.kind === Kind.FRAGMENT_SPREAD) {
          const name = selection.name.value;
          const fragment = spread.has(name) ? undefined : fragments[name];
          if (spread.add(name).size > mostMerged)
            throw tooMany(mostMerged, "fragments in one place");
          if (fragment) open.push(fragment.selectionSet);
          reached.add(fragment);
        } else {
          const key = (selection.alias ?? selection.name).value;
          const field = merged.get(key) ?? { name: selection.name.value, times: 0, sets: [] };
          merged.set(key, field);
          if (++field.times > mostMerged)
            throw new InputError(
              `The query asks for "${key}" more than ${mostMerged} times in one place.`,
            );
          if (selection.selectionSet) field.sets.push(selection.selectionSet);
        }
      }
    }
    for (const field of merged.values()) {
      if (field.sets.length > 0)
        visit(field.sets, depth + 1, isIntrospection || field.name.startsWith("__"));
    }
  }

  for (const one of document.definitions)
    if (one.kind === Kind.OPERATION_DEFINITION) visit([one.selectionSet], 1, false);
  for (const one of document.definitions)
    if (one.kind === Kind.FRAGMENT_DEFINITION && !reached.has(one))
      visit([one.selectionSet], 1, false);
}
