// What users of espalier/testing see. It imports nothing, so that they need no other package's types.

export interface ItemFixture {
  id: string;
  title?: string | null;
  description?: string | null;
  parentId?: string | null;
  vector?: readonly number[] | null;
  attributes?: Record<string, unknown>;
}

export interface UserFixture {
  id: string;
  attributes?: Record<string, unknown>;
}

export interface EventFixture {
  id?: string;
  /** An event with an `orderId` may have none. */
  userId?: string;
  itemId: string;
  /** "view", if missing. */
  type?: string;
  rating?: number;
  orderId?: string;
  /** 1, if missing. */
  quantity?: number;
  /** The money for the whole quantity. */
  value?: number;
  market?: string;
  /** The clock's time, if missing. */
  occurredAt?: Date | string;
}

export interface TestServerOptions {
  items?: readonly ItemFixture[];
  users?: readonly UserFixture[];
  events?: readonly EventFixture[];
  /** What `espalier config export` writes: its text, or the same as an object. */
  config?: string | object;
  /** Trains a model on the events, which takes seconds. Without one, lists are by popularity. */
  train?:
    | boolean
    | {
        kind?: "generative" | "nova-bert" | "diffrec" | "gpt4rec";
        settings?: Record<string, unknown>;
      };
  /** The time of NOW in rules, of time windows, of a token's end, and of items and events that give none. */
  clock?: () => Date | number;
  /** The origins that browsers may call it from. */
  corsOrigins?: readonly string[];
}

export interface TestServer {
  /** Of GraphQL, on a free port of 127.0.0.1. */
  url: string;
  adminKey: string;
  /** Runs an operation with the admin key. Any error in the answer is thrown. */
  request<Data = unknown>(query: string, variables?: object): Promise<Data>;
  /** Stops it and deletes its data. A second call does nothing. */
  stop(): Promise<void>;
}
