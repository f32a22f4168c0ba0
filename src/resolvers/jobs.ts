// Trainings and evaluations as jobs, and the schedule that starts them.

import { addJob, cancelJob } from "../store/jobs/job-queue.js";
import { countJobs, findJobs, listJobs } from "../store/jobs/jobs.js";
import {
  checkTiming,
  deleteSchedule,
  findSchedule,
  saveSchedule,
} from "../store/models/training-schedule.js";
import { notFound } from "../store/validation.js";
import { storedList } from "./connection.js";
import { apiNameOf } from "./enum-names.js";
import type { ModelKind, Resolvers } from "./generated/schema.js";
import { checkEvaluation, checkModel, evaluationTaskOf, modelTaskOf } from "./job-inputs.js";
import { refused } from "./payloads.js";

export const jobResolvers: Resolvers = {
  Query: {
    job: (_, { id }, { loaders }) => loaders.job.load(id),
    jobs: storedList("jobs", listJobs, countJobs),
    trainingSchedule: (_, __, { db }) => findSchedule(db),
  },
  Mutation: {
    async trainModel(_, { input, idempotencyKey }, { db }) {
      const problem = await checkModel(input);
      if (problem) return refused(problem, "input");
      const task = { ...modelTaskOf(input), activate: input.activate };
      return { job: await addJob(db.prisma, "TRAINING", task, idempotencyKey), userErrors: [] };
    },
    async evaluateModels(_, { input, idempotencyKey }, context) {
      const problem = await checkEvaluation(input, context);
      if (problem) return refused(problem, "input");
      const task = evaluationTaskOf(input);
      const job = await addJob(context.db.prisma, "EVALUATION", task, idempotencyKey);
      return { job, userErrors: [] };
    },
    async cancelJob(_, { id }, { db }) {
      const [before] = await findJobs(db, [id]);
      if (!before) return refused(notFound(["id"], `There is no job "${id}".`));
      await cancelJob(db, id);
      const [job] = await findJobs(db, [id]);
      if (job.state === "CANCELED") return { job, userErrors: [] };
      const message = "The job has ended already.";
      return { job, ...refused({ code: "CONFLICT", path: ["id"], message }) };
    },
    async setTrainingSchedule(_, { input }, { db }) {
      if (!input) {
        await deleteSchedule(db);
        return { userErrors: [] };
      }
      const timing = { cron: input.cron, timeZone: input.timeZone ?? "UTC" };
      const problem = checkTiming(timing) ?? (await checkModel(input));
      if (problem) return refused(problem, "input");
      const trainingSchedule = await saveSchedule(db, { ...timing, ...modelTaskOf(input) });
      return { trainingSchedule, userErrors: [] };
    },
  },
  Job: {
    model: ({ modelId }, _, { loaders }) => (modelId === null ? null : loaders.model.load(modelId)),
    scheduled: ({ task }) => Object.hasOwn(task as object, "isScheduled"),
  },
  TrainingSchedule: { kind: ({ kind }) => apiNameOf<ModelKind>(kind) },
};
