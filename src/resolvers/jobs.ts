// Trainings and evaluations as jobs, and the schedule that starts them.

import type { Problem } from "../store/inputs.js";
import { addJob, cancelJob } from "../store/jobs/job-queue.js";
import { countJobs, findJobs, listJobs } from "../store/jobs/jobs.js";
import {
  checkTiming,
  deleteSchedule,
  findSchedule,
  saveSchedule,
} from "../store/models/training-schedule.js";
import { within } from "../store/validation.js";
import { paginate, textKey } from "./connection.js";
import { apiNameOf } from "./enum-names.js";
import type { ModelKind, Resolvers, UserError } from "./generated/schema.js";
import { checkEvaluation, checkModel, evaluationTaskOf, modelTaskOf } from "./job-inputs.js";
import { userErrorsOf } from "./payloads.js";

function refused(problem: Problem): { userErrors: UserError[] } {
  return { userErrors: userErrorsOf([within("input", problem)]) };
}

export const jobResolvers: Resolvers = {
  Query: {
    job: (_, { id }, { loaders }) => loaders.job.load(id),
    jobs: (_, page, { db }) =>
      paginate(page, db.limits, {
        name: "jobs",
        key: textKey,
        keyOf: ({ id }) => id,
        read: (take, after) => listJobs(db, take, after),
        count: () => countJobs(db),
      }),
    trainingSchedule: (_, __, { db }) => findSchedule(db),
  },
  Mutation: {
    async trainModel(_, { input }, { db }) {
      const problem = await checkModel(input);
      if (problem) return refused(problem);
      return {
        job: await addJob(db.prisma, "TRAINING", {
          ...modelTaskOf(input),
          activate: input.activate,
        }),
        userErrors: [],
      };
    },
    async evaluateModels(_, { input }, context) {
      const problem = await checkEvaluation(input, context);
      if (problem) return refused(problem);
      return {
        job: await addJob(context.db.prisma, "EVALUATION", evaluationTaskOf(input)),
        userErrors: [],
      };
    },
    async cancelJob(_, { id }, { db }) {
      const [before] = await findJobs(db, [id]);
      if (!before)
        return {
          userErrors: [{ code: "NOT_FOUND", path: ["id"], message: `There is no job "${id}".` }],
        };
      await cancelJob(db, id);
      const [job] = await findJobs(db, [id]);
      if (job.state === "CANCELED") return { job, userErrors: [] };
      return {
        job,
        userErrors: [{ code: "CONFLICT", path: ["id"], message: "The job has ended already." }],
      };
    },
    async setTrainingSchedule(_, { input }, { db }) {
      if (!input) {
        await deleteSchedule(db);
        return { userErrors: [] };
      }
      const timing = { cron: input.cron, timeZone: input.timeZone ?? "UTC" };
      const problem = checkTiming(timing) ?? (await checkModel(input));
      if (problem) return refused(problem);
      return {
        trainingSchedule: await saveSchedule(db, { ...timing, ...modelTaskOf(input) }),
        userErrors: [],
      };
    },
  },
  Job: {
    model: ({ modelId }, _, { loaders }) => (modelId === null ? null : loaders.model.load(modelId)),
    scheduled: ({ task }) => Object.hasOwn(task as object, "isScheduled"),
  },
  TrainingSchedule: { kind: ({ kind }) => apiNameOf<ModelKind>(kind) },
};
