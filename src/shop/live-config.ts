// Keys, placements, event types and private attributes, as requests look them up.

import { isDeepStrictEqual } from "node:util";
import type { LiveKey, LivePlacement, StoredConfig } from "../store/config/config.js";
import { EventTypes } from "../store/events/types.js";

export interface LiveConfig {
  keysByHash: Map<string, LiveKey>;
  keysById: Map<string, LiveKey>;
  placements: Map<string, LivePlacement>;
  eventTypes: EventTypes;
  privateNames: Set<string>;
}

export function liveConfigOf(
  { keys = [], placements = [], eventTypes, privateAttributes }: Partial<StoredConfig>,
  before?: LiveConfig,
): LiveConfig {
  const types = new EventTypes(eventTypes);
  return {
    keysByHash: new Map(keys.map((key) => [key.hash, key])),
    keysById: new Map(keys.map((key) => [key.id, key])),
    placements: new Map(placements.map((placement) => [placement.id, placement])),
    // The same object while they are the same, so that popularity is not counted again.
    eventTypes: before && isDeepStrictEqual(before.eventTypes, types) ? before.eventTypes : types,
    privateNames: new Set(privateAttributes),
  };
}
