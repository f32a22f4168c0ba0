// Training as a job. With nobody watching, a model must not be clearly worse to be activated.

import type { TrainingReport } from "../models/learning.js";
import type { Database } from "../store/database/database.js";
import { findActiveModel, trainingReportOf } from "../store/models/models.js";
import { rollOut } from "../store/models/processes.js";
import type { TrainingOptions } from "./thread.js";
import { type ModelTask, trainModel } from "./train-model.js";

export interface TrainingJobTask extends ModelTask {
  activate: boolean;
  isScheduled?: true;
}

export interface TrainingResult {
  modelId: string;
  note?: string;
}

export async function trainAndJudge(
  db: Database,
  { kind, settings, activate, isScheduled }: TrainingJobTask,
  monitor: TrainingOptions,
): Promise<TrainingResult> {
  const usual = isScheduled && kind === "generative" ? { continueFrom: "auto" } : {};
  const model = await trainModel(
    db,
    { kind, settings: { ...usual, ...settings }, activate: false },
    monitor,
  );
  const active = isScheduled && (await findActiveModel(db));
  const report = trainingReportOf(model);
  // With too few new events to be validated, a continued model is nearly the one that it came from.
  const isNearlyActive =
    active &&
    !report?.validation &&
    (model.settings as ModelTask["settings"]).continueFrom === active.id;
  const doubt = active && !isNearlyActive && whyClearlyWorse(report, trainingReportOf(active));
  if (doubt) {
    const note = `It was not activated: ${doubt} activateModel overrules this.`;
    return { modelId: model.id, note };
  }
  if (activate) {
    monitor.report?.({ stage: "Loading it on the servers", done: 0, total: 1 });
    await rollOut(db, model);
  }
  return { modelId: model.id };
}

/** By a tenth, and by more than twice the standard error of the difference. */
export function whyClearlyWorse(
  fresh: TrainingReport | null,
  active: TrainingReport | null,
): string | undefined {
  const [ours, theirs] = [fresh?.validation, active?.validation];
  if (!theirs) return undefined;
  if (!ours) return "it had too few events to be validated, and the active model had enough.";
  // Figures of different questions say nothing of each other.
  if (ours.task !== theirs.task) return undefined;
  const [own, other] = [ours.model.ndcg, theirs.model.ndcg];
  // A figure between 0 and 1 has a variance of at most its mean.
  const error = Math.sqrt(own / ours.events + other / theirs.events);
  if (other - own <= Math.max(0.1 * other, 2 * error)) return undefined;
  return `its NDCG@10 on validation is ${own.toFixed(4)}, against the active model's ${other.toFixed(4)}.`;
}
