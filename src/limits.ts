// The sizes past which Espalier refuses input. Each can be set in the environment.

import { availableParallelism } from "node:os";
import { InputError } from "./errors.js";

export const defaultLimits = {
  bodyBytes: 10 * 1024 * 1024,
  rowsPerMutation: 5_000,
  idsPerList: 100_000,
  first: 500,
  beamWidth: 2_048,
  feedDepth: 2_000,
  idLength: 256,
  itemBytes: 256 * 1024,
  textLength: 10_000,
  ruleLength: 20_000,
  ruleNesting: 64,
  queryDepth: 15,
  queryFields: 2_000,
  queryTokens: 10_000,
  itemsRanked: 10_000,
  listsPerRequest: 1_000,
  objectsPerRequest: 100_000,
  answerBytes: 32 * 1024 * 1024,
  answerBytesInFlight: 64 * 1024 * 1024,
  browserAnswerBytes: 8 * 1024 * 1024,
  browserBodyBytes: 256 * 1024,
  browserListsPerRequest: 50,
  keyRequestsPerMinute: 60_000,
  tokenRequestsPerMinute: 600,
  tokenSeconds: 86_400,
  loadedModels: 8,
  requestsInFlight: 512,
  importBytes: 16 * 1024 ** 3,
  workbookBytes: 256 * 1024 * 1024,
  summaryBytes: 512 * 1024,
  popularityEvents: 200_000,
  periodEvents: 5_000_000,
  learnedItems: 1_000_000,
  changeLogLength: 10_000,
  itemsWithoutCheckpoint: 100_000,
  eventsWithoutCheckpoint: 20_000,
  silenceSeconds: 30,
  // One core is left to the event loop, which cannot keep more than a few of these busy.
  rankingThreads: Math.max(1, Math.min(4, availableParallelism() - 1)),
  bitmapCacheBytes: 64 * 1024 * 1024,
  trieCacheBytes: 256 * 1024 * 1024,
};

export type Limits = typeof defaultLimits;

/** idsPerList is set by ESPALIER_MAX_IDS_PER_LIST. */
export function limitVariable(name: keyof Limits): string {
  return `ESPALIER_MAX_${name.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

export function readLimits(environment: NodeJS.ProcessEnv): Limits {
  const limits = { ...defaultLimits };
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    const text = environment[limitVariable(name)];
    if (!text) continue;
    if (!/^[1-9]\d*$/.test(text)) {
      throw new InputError(
        `${limitVariable(name)} is "${text}". Set it to a whole number above 0.`,
      );
    }
    limits[name] = Number(text);
  }
  return limits;
}

/** The message for a size past its limit, or undefined if it fits. */
export function pastLimit(
  what: string,
  size: number,
  limits: Limits,
  name: keyof Limits,
): string | undefined {
  if (size <= limits[name]) return undefined;
  return `${what} is ${size}, past the limit of ${limits[name]} (${limitVariable(name)}).`;
}

export function checkLimit(what: string, size: number, limits: Limits, name: keyof Limits): void {
  const message = pastLimit(what, size, limits, name);
  if (message) throw new InputError(message);
}
