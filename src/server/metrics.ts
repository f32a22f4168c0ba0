// What Prometheus reads at /metrics.

import { setTimeout } from "node:timers/promises";
import {
  Counter,
  collectDefaultMetrics,
  exponentialBuckets,
  Gauge,
  Histogram,
  Registry,
} from "prom-client";
import type { TrieCacheStats } from "../engine/live-tries.js";
import type { ServedPage } from "../lists/serve.js";
import type { Shop } from "../shop/shop.js";
import { countJobsByState } from "../store/jobs/jobs.js";

const seconds = exponentialBuckets(0.0005, 2, 15);
const databaseWithinMs = 2_000;

/** Of the process, which can hold several servers in tests. */
const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics });

export class Metrics {
  private readonly registry = new Registry();
  private readonly requests = this.histogram(
    "request_seconds",
    "GraphQL requests, by their first error's code.",
    seconds,
    "outcome",
  );
  private readonly stages = this.histogram(
    "stage_seconds",
    "The stages of a page of recommendations.",
    seconds,
    "stage",
  );
  private readonly batches = this.histogram(
    "batch_size",
    "How many requests a page was decoded with.",
    exponentialBuckets(1, 2, 8),
  );
  private readonly fill = this.histogram(
    "list_fill",
    "A page's items, as a share of those asked for.",
    [0, 0.25, 0.5, 0.75, 0.99],
  );
  private readonly items = new Counter({
    name: "espalier_items_total",
    help: "Items recommended. Those with the source POPULAR are fallbacks.",
    labelNames: ["source"],
    registers: [this.registry],
  });

  constructor(private readonly shop: Shop) {}

  noteRequest(outcome: string, elapsedMs: number): void {
    this.requests.observe({ outcome }, elapsedMs / 1000);
  }

  notePage({ stagesMs, decoding, entries }: ServedPage, first: number): void {
    for (const [stage, elapsedMs] of Object.entries(stagesMs))
      this.stages.observe({ stage }, elapsedMs / 1000);
    if (decoding) this.batches.observe(decoding.batchSize);
    if (first > 0) this.fill.observe(entries.length / first);
    for (const source of ["MODEL", "COUNTS", "POPULAR", "PINNED", "ORDERED"])
      this.items.inc({ source }, entries.filter((entry) => entry.source.shownAs === source).length);
  }

  async text(): Promise<string> {
    const { constraints, db, follower, models } = this.shop;
    const tries: TrieCacheStats = await models.trieCacheStats();
    const now = new Registry();
    const gauge = (name: string, help: string, value: number): void =>
      new Gauge({ name: `espalier_${name}`, help, registers: [now] }).set(value);
    const counter = (name: string, help: string, value: number): void =>
      new Counter({ name: `espalier_${name}_total`, help, registers: [now] }).inc(value);
    counter("trie_cache_hits", "Searches of the loaded models that found their trie.", tries.hits);
    counter("trie_cache_misses", "Searches that had to build it.", tries.misses);
    gauge("trie_cache_bytes", "The size of the cached tries.", tries.sizeBytes);
    gauge("catalog_version", "The version that this server has taken in.", constraints.version);
    gauge(
      "replica_lag_versions",
      "How far behind its last look at the database found it.",
      follower.stats.lagVersions,
    );
    gauge(
      "replica_lag_seconds",
      "The time since it was last known to be up to date.",
      (performance.now() - follower.stats.currentAtMs) / 1000,
    );
    counter(
      "catalog_reloads",
      "How often it fell behind the change log, and read everything.",
      follower.stats.reloads,
    );
    gauge(
      "read_only",
      "1 while the database refuses writes, as with a full disk.",
      db.health.writeProblem ? 1 : 0,
    );
    await this.addJobs(now);
    return Registry.merge([this.registry, now, processMetrics]).metrics();
  }

  /** Left out while the database is away, which is when the other metrics are needed most. */
  private async addJobs(registry: Registry): Promise<void> {
    const counts = await Promise.race([
      countJobsByState(this.shop.db).catch(() => undefined),
      setTimeout(databaseWithinMs, undefined, { ref: false }),
    ]);
    if (!counts) return;
    const jobs = new Gauge({
      name: "espalier_jobs",
      help: "The jobs of all servers and workers. Finished ones are kept for 90 days.",
      labelNames: ["kind", "state"],
      registers: [registry],
    });
    // An alert on a rise needs the zero before the first failure.
    for (const kind of ["TRAINING", "EVALUATION"]) jobs.set({ kind, state: "FAILED" }, 0);
    for (const { kind, state, count } of counts) jobs.set({ kind, state }, count);
  }

  private histogram(
    name: string,
    help: string,
    buckets: number[],
    ...labelNames: string[]
  ): Histogram {
    return new Histogram({
      name: `espalier_${name}`,
      help,
      buckets,
      labelNames,
      registers: [this.registry],
    });
  }
}
