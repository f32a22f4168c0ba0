// What a graph is told of each position of a history, besides its item's vector.

import type { Graph, Tensor, Value } from "../../../tensor/graph.js";
import type { EventDetail } from "../../histories.js";
import { eventCodes, type Features } from "./features.js";

export interface TokenInputs {
  /** 1 where the item is hidden, as [lane, position, 1]. */
  isMasked: Value;
  /** Which history a position belongs to, from 1; 0 is padding. Like the next three, [lane, position]. */
  windows: Value;
  /** How many positions follow it in its history. */
  ages: Value;
  types: Value;
  ratings: Value;
  attributes: Value[]; // [attribute][lane, position, slot]
}

export function tokenInputs(graph: Graph, features: Features, shape: Value["shape"]): TokenInputs {
  const [windows, ages, types, ratings] = ["windows", "ages", "types", "ratings"].map((name) =>
    graph.input(name, "int32", shape),
  );
  return {
    isMasked: graph.input("isMasked", "float32", [...shape, 1]),
    windows,
    ages,
    types,
    ratings,
    attributes: features.attributes.map(({ slots }, at) =>
      graph.input(`attribute${at}`, "int32", [...shape, slots]),
    ),
  };
}

/** Builds the feeds for `tokenInputs`. A position that is never written is padding. */
export class Tokens {
  readonly feeds: Record<string, Tensor> = {};

  constructor(
    private readonly features: Features,
    lanes: number,
    length: number,
  ) {
    const size = lanes * length;
    this.feeds.isMasked = { data: new Float32Array(size), shape: [lanes, length, 1] };
    for (const name of ["windows", "ages", "types", "ratings"])
      this.feeds[name] = { data: new Int32Array(size), shape: [lanes, length] };
    features.attributes.forEach(({ slots }, at) => {
      this.feeds[`attribute${at}`] = {
        data: new Int32Array(size * slots),
        shape: [lanes, length, slots],
      };
    });
  }

  /** A hidden item shows nothing but its place, as the next one does in a request. */
  mask(at: number, window: number, age: number): void {
    this.place(at, window, age);
    this.feeds.isMasked.data[at] = 1;
  }

  show(
    at: number,
    window: number,
    age: number,
    attributeCodes: ArrayLike<number>,
    detail?: EventDetail,
  ): void {
    const { feeds, features } = this;
    this.place(at, window, age);
    [feeds.types.data[at], feeds.ratings.data[at]] = eventCodes(features, detail);
    let from = 0;
    features.attributes.forEach(({ slots }, attribute) => {
      const { data } = feeds[`attribute${attribute}`];
      for (let slot = 0; slot < slots; slot++)
        data[at * slots + slot] = attributeCodes[from++] ?? 0;
    });
  }

  private place(at: number, window: number, age: number): void {
    this.feeds.windows.data[at] = window;
    this.feeds.ages.data[at] = age;
  }
}
