// What is missing or wrong in a shop, the most pressing first. It counts nothing, so it may be asked often.

import type { Database } from "./database/database.js";
import { findActiveModel, type Model, trainingReportOf } from "./models/models.js";
import { liveProcesses } from "./models/processes.js";

export interface Advice {
  kind:
    | "NOTHING_ELIGIBLE"
    | "ADD_ITEMS"
    | "ADD_EVENTS"
    | "START_WORKER"
    | "TRAINING"
    | "TRAINING_FAILED"
    | "ACTIVATE_MODEL"
    | "TRAIN_MODEL"
    | "START_SERVER"
    | "MODEL_BEHIND"
    | "MODEL_OLD";
  /** For someone at a command line. */
  message: string;
  cause?: string;
  model?: Model;
  constraintSets?: string[];
}

interface Facts {
  hasItems: boolean;
  hasEvents: boolean;
  hasJobs: boolean;
  isTraining: boolean;
  /** The cause, if the latest training failed and no model has been made since. */
  failure: string | null;
}

const staleDays = 30;

export async function readAdvice(db: Database): Promise<Advice[]> {
  const [facts] = await db.prisma.$queryRaw<Facts[]>`
    SELECT EXISTS (SELECT FROM "Item" WHERE NOT deleted) AS "hasItems",
      EXISTS (SELECT FROM "Event") AS "hasEvents",
      EXISTS (SELECT FROM "Job" WHERE state IN ('QUEUED', 'RUNNING')) AS "hasJobs",
      EXISTS (SELECT FROM "Job" WHERE state IN ('QUEUED', 'RUNNING') AND kind = 'TRAINING') AS "isTraining",
      (SELECT error FROM "Job" WHERE kind = 'TRAINING' AND state = 'FAILED'
        AND "createdAt" > ALL (SELECT "createdAt" FROM "Model" WHERE complete)
        ORDER BY "createdAt" DESC LIMIT 1) AS failure`;
  if (!facts.hasItems)
    return [{ kind: "ADD_ITEMS", message: "Add items: espalier import items FILE" }];
  if (!facts.hasEvents)
    return [
      {
        kind: "ADD_EVENTS",
        message: "Add what users viewed or bought: espalier import events FILE",
      },
    ];

  const [processes, active] = [await liveProcesses(db), await findActiveModel(db)];
  const advice: Advice[] = [];
  if (facts.hasJobs && !processes.some(({ runsJobs }) => runsJobs)) {
    const command = "folder" in db.location ? "serve" : "worker";
    advice.push({
      kind: "START_WORKER",
      message: `Jobs are waiting, and nothing runs them: espalier ${command}`,
    });
  } else if (facts.isTraining) {
    if (!active) advice.push({ kind: "TRAINING", message: "Wait for the running job." });
  } else if (facts.failure !== null) {
    const cause = facts.failure;
    advice.push({ kind: "TRAINING_FAILED", message: `The last training failed. ${cause}`, cause });
  }
  if (!active) return [...advice, ...(await withoutActiveModel(db, advice.length > 0))];
  if (!processes.some(({ serves }) => serves))
    advice.push({ kind: "START_SERVER", message: "Start a server: espalier serve" });
  return [...advice, ...aboutActiveModel(active)];
}

async function withoutActiveModel(db: Database, isTrainingCovered: boolean): Promise<Advice[]> {
  const model = await db.prisma.model.findFirst({
    where: { complete: true },
    orderBy: { createdAt: "desc" },
  });
  if (model) {
    const message = `The model ${model.id} is ready. Switch to it with activateModel.`;
    return [{ kind: "ACTIVATE_MODEL", message, model }];
  }
  return isTrainingCovered
    ? []
    : [{ kind: "TRAIN_MODEL", message: "Train a model: espalier train" }];
}

function aboutActiveModel(model: Model): Advice[] {
  const advice: Advice[] = [];
  const figures = trainingReportOf(model)?.validation;
  if (figures && figures.model.ndcg < figures.popularity.ndcg) {
    const cause = `Its NDCG@10 on validation is ${figures.model.ndcg.toFixed(3)}, against ${figures.popularity.ndcg.toFixed(3)}.`;
    const message = `The active model is behind best sellers. ${cause} Import more events, and train again.`;
    advice.push({ kind: "MODEL_BEHIND", message, cause, model });
  }
  const ageDays = Math.floor((Date.now() - model.createdAt.getTime()) / 86_400_000);
  if (ageDays >= staleDays) {
    const cause = `The active model is ${ageDays} days old.`;
    const message = `${cause} Train again, or set a schedule with setTrainingSchedule.`;
    advice.push({ kind: "MODEL_OLD", message, cause, model });
  }
  return advice;
}
