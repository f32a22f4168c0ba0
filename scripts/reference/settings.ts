// What each setting in the environment means.

import type { Limits } from "../../src/limits.js";

export const variables: Record<string, string> = {
  ESPALIER_DATA: "The embedded database's folder, as `--data`. The default is `.espalier`.",
  DATABASE_URL: "A [PostgreSQL](postgresql.md), version 15 or later, in place of a folder.",
  ESPALIER_ADMIN_KEY:
    "The key that may do everything. If it is unset, the first `serve` makes one, shows it once and stores its hash. If you lose that key, set this. With `--url`, it is the key that is sent.",
  ESPALIER_CORS_ORIGINS:
    "The origins that browsers may call from, with commas, or `*`. The default is none.",
  ESPALIER_ITEM_TYPE: "The subgraph's name for an item. The default is `Product`.",
  ESPALIER_USER_TYPE: "Its name for a user. The default is `Customer`.",
  ESPALIER_KEEP_EVENTS_DAYS:
    "Older events are deleted, once an hour. What a user bought or disliked stays hidden. The default keeps them all.",
  ESPALIER_DRAIN_SECONDS:
    "How long a server that is told to stop goes on answering while `/readyz` says no.",
  ESPALIER_LOG_LEVEL:
    "`debug`, `info` (the default, a line for each request), `warn`, `error` or `silent`.",
  ESPALIER_DEBUG: "If set, a command's failure shows its stack trace.",
  OTEL_EXPORTER_OTLP_ENDPOINT:
    "Where spans go. With no endpoint and no exporter there are none. The standard variables of the OTLP exporter, the resource, the sampler, span limits and batches apply. Callers' traces are joined by `traceparent` alone.",
  OTEL_EXPORTER_OTLP_PROTOCOL: "`http/json` (the default), `http/protobuf` or `grpc`.",
  OTEL_TRACES_EXPORTER: "`otlp`, `console` or `none`.",
  OTEL_SDK_DISABLED: "If `true`, there are no spans.",
  HF_ENDPOINT: "A mirror of the Hugging Face hub, for settings that name a pretrained model.",
};

export const limitMeanings: Record<keyof Limits, string> = {
  bodyBytes: "A request's body. Large ones wait while twice this much is being worked on.",
  rowsPerMutation: "Items, users, events or IDs in the mutations of one request",
  idsPerList: "`include`, `exclude`, `recentItemIds`, or a list in a variable",
  first: "A page",
  beamWidth: "`beamWidth`",
  feedDepth: "The items of all pages of a feed",
  idLength: "An ID, in characters",
  itemBytes: "An item or user with its attributes, and a row of a file",
  textLength: "A description, a block's reason, or a search",
  ruleLength: "A rule, in characters",
  ruleNesting: "Brackets and `NOT`s inside one another",
  queryDepth: "A query's depth",
  queryFields: "A query's fields, with its fragments written out",
  queryTokens: "A query's tokens, and its lines, unless its key may write",
  itemsRanked: "Items ranked in one request, over all aliases and nesting",
  listsPerRequest: "Lists of recommendations in one request",
  objectsPerRequest: "Objects that one request could give",
  answerBytes:
    "An answer, and what is read from the database for it. Each field counts as about 50 bytes more than its text.",
  answerBytesInFlight:
    "All answers over 128 KB that a server is building or sending. Tokens may fill half of it.",
  browserAnswerBytes: "An answer with a token or no key, and one user's answers in flight together",
  browserBodyBytes: "A request's body, with a token or no key",
  browserListsPerRequest: "Lists in one request, with a token",
  keyRequestsPerMinute: "Requests of one key to one server. The admin key has no limit.",
  tokenRequestsPerMinute: "The same for a token, and for an address with no key",
  tokenSeconds: "A token's life",
  loadedModels: "Models that a server holds at once",
  requestsInFlight: "Requests being answered or waiting",
  importBytes: "An upload, or what a pipe or gzip file unpacks to",
  workbookBytes: "What a workbook unpacks to",
  summaryBytes:
    "A user's summary, which a list reads in place of their events. Past it, the oldest views are left out first.",
  periodEvents: "The stored events that `popular` reads for a number of `days`.",
  popularityEvents:
    "The latest events that popularity counts, with a person's repeats on one day as one.",
  itemsWithoutCheckpoint:
    "Items, with variants and deleted ones, above which servers keep a checkpoint to start from.",
  eventsWithoutCheckpoint:
    "Events in the live counts, above which servers keep a checkpoint of those.",
  learnedItems:
    "Items that the generative model learns from: those with the most events. It places the others by their content.",
  changeLogLength: "Versions kept in the change log. A server further behind reloads.",
  silenceSeconds: "Silence after which a server or worker counts as dead",
  rankingThreads: "Threads that rank, each with a copy of a loaded model's network",
  bitmapCacheBytes: "Cached members of sets and filters. What was used longest ago is dropped.",
  trieCacheBytes:
    "Their cached tries, in each model thread. A large catalog gets at least 64 bytes an item.",
};
