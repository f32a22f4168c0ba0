// Subscriptions. Both follow the database, so they tell of what any replica or worker did.

import { on } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../errors.js";
import { pause } from "../jobs/repeat.js";
import type { Job } from "../store/jobs/jobs.js";
import type { Context } from "./context.js";
import type { Resolvers } from "./generated/schema.js";

export interface SetChangeNews {
  constraintSetId: string;
}

const lookEveryMs = 500;

/** Ending a generator waits for its next value, which may never come. This one is woken by the signal. */
function stream<Value>(
  { gate, caller, answer }: Context,
  values: (ended: AbortSignal) => AsyncGenerator<Value>,
): AsyncIterableIterator<Value> {
  const end = new AbortController();
  const source = values(end.signal);
  return {
    async next(): Promise<IteratorResult<Value>> {
      // The last result has been sent by now.
      answer.restart();
      const result = await source
        .next()
        .catch((error) => (end.signal.aborted ? source.return(undefined) : Promise.reject(error)));
      // Nothing more goes to a key that has been revoked.
      if (!result.done)
        await gate
          .confirm(caller)
          .catch(async (error) => Promise.reject(await source.return(undefined).then(() => error)));
      return result;
    },
    return(): Promise<IteratorResult<Value>> {
      end.abort();
      return source.return(undefined);
    },
    [Symbol.asyncIterator](): AsyncIterableIterator<Value> {
      return this;
    },
  };
}

export const subscriptionResolvers: Resolvers = {
  Subscription: {
    job: {
      async subscribe(_, { id }, context) {
        const { job: jobs } = context.loaders;
        if (!(await jobs.load(id))) throw new InputError(`There is no job "${id}".`);
        return stream(context, async function* (ended): AsyncGenerator<Job> {
          for (let last: Job | undefined; !ended.aborted; await pause(lookEveryMs, ended)) {
            // What earlier looks have read is in no answer.
            context.answer.restart();
            const job = { ...((await jobs.load(id)) as Job), heartbeatAt: null };
            if (!isDeepStrictEqual(job, last)) yield job;
            if (job.finishedAt) return;
            last = job;
          }
        });
      },
      resolve: (job: Job) => job,
    },
    constraintSetChanged: {
      async subscribe(_, { id }, context) {
        const { shop } = context;
        await shop.read();
        return stream(context, async function* (signal): AsyncGenerator<SetChangeNews> {
          for await (const [ids] of on(shop.catalog.news, "sets", { signal })) {
            for (const constraintSetId of ids)
              if ((id ?? constraintSetId) === constraintSetId) yield { constraintSetId };
          }
        });
      },
      resolve: (news: SetChangeNews) => news,
    },
  },
  ConstraintSetChange: {
    constraintSet: ({ constraintSetId }, _, { loaders }) => loaders.set.load(constraintSetId),
  },
};
