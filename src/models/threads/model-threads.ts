// Loads a model into threads of its own, so that the event loop stays free while it decodes.

import { Bitmap } from "../../engine/bitmap.js";
import type { EligibleItems, TrieCacheStats } from "../../engine/live-tries.js";
import type { ModelBytes } from "../model-file.js";
import type { ServingOptions, TwoStageModel } from "../serving.js";
import { EligibleSender } from "./eligible-transfer.js";
import { startThread, type Thread } from "./thread.js";
import type { ModelThread, ModelTraits, Verb } from "./thread-main.js";

type Call<Name extends Verb> = [verb: Name, ...Parameters<Required<TwoStageModel>[Name]>];
type Answer<Name extends Verb> = Awaited<ReturnType<Required<TwoStageModel>[Name]>>;

// A run's arrays lie outside the heap. Frequent collections of a small young generation free them
// cheaply, where they would otherwise pile up and set off a full collection every hundred requests.
const resourceLimits = { maxYoungGenerationSizeMb: 3 };

interface Lane extends Thread<ModelThread> {
  sender: EligibleSender;
  callsInFlight: number;
}

/** Takes calls at any time, and each thread runs its own in turn. `traits` says which verbs exist. */
export class ModelThreads {
  readonly count: number;
  /** Settles when any of them has ended. */
  readonly exited: Promise<void>;

  private constructor(
    private readonly lanes: Lane[],
    readonly traits: ModelTraits,
  ) {
    this.count = lanes.length;
    this.exited = Promise.race(lanes.map(({ exited }) => exited));
  }

  /** The threads share the item tables in `bytes`. Each has its own weights and tries. They load their code while the bytes come. */
  static async start(
    bytes: ModelBytes | Promise<ModelBytes>,
    count: number,
    options: ServingOptions,
  ): Promise<ModelThreads> {
    const lanes = Array.from({ length: count }, () => ({
      ...startThread<ModelThread>("models/threads/thread-main.js", {}, { resourceLimits }),
      sender: new EligibleSender(),
      callsInFlight: 0,
    }));
    const loads = lanes.map(async ({ call }) => call.load(await bytes, options));
    const failure = (await Promise.allSettled(loads)).find((load) => load.status === "rejected");
    if (!failure) return new ModelThreads(lanes, await loads[0]);
    await Promise.all(lanes.map(({ stop }) => stop()));
    throw failure.reason;
  }

  /** On the thread that has least to do. */
  onAny<Name extends Verb>(...call: Call<Name>): Promise<Answer<Name>> {
    const idlest = this.lanes.reduce((a, b) => (b.callsInFlight < a.callsInFlight ? b : a));
    return run(idlest, call);
  }

  /** For answers that depend on what one thread has cached. */
  onFirst<Name extends Verb>(...call: Call<Name>): Promise<Answer<Name>> {
    return run(this.lanes[0], call);
  }

  onAll<Name extends Verb>(...call: Call<Name>): Promise<Answer<Name>[]> {
    return Promise.all(this.lanes.map((lane) => run(lane, call)));
  }

  async trieCacheStats(): Promise<TrieCacheStats[]> {
    if (this.traits.levels === undefined) return [];
    return Promise.all(this.lanes.map(({ call }) => call.trieCacheStats()));
  }

  /** Finishes the calls in flight first. */
  async stop(): Promise<void> {
    await Promise.all(
      this.lanes.map(async (lane) => {
        if (!lane.call.$closed) await run(lane, ["release"]);
        await lane.stop();
      }),
    );
  }
}

function isEligibleItems(value: unknown): value is EligibleItems {
  return (value as EligibleItems).items instanceof Bitmap;
}

async function run<Name extends Verb>(
  lane: Lane,
  [verb, ...given]: Call<Name>,
): Promise<Answer<Name>> {
  const packed = (given as unknown[]).filter(isEligibleItems).map((one) => lane.sender.pack(one));
  lane.callsInFlight++;
  try {
    return (await lane.call.run(verb, packed, given.slice(packed.length))) as Answer<Name>;
  } finally {
    lane.callsInFlight--;
  }
}
