// The kinds of long work that a child process can do. Each loads its code only when it runs, so
// that importing a file does not load the models' code.

import type { Kind } from "../import/fields.js";
import type { ImportReport, ImportTask } from "../import/import-file.js";
import type { ImportOptions } from "../import/steps.js";
import type { Database } from "../store/database/database.js";
import type { EvaluationTask, Report } from "../training/evaluation/evaluate.js";
import type { TrainingJobTask, TrainingResult } from "../training/rollout.js";
import type { TrainingOptions } from "../training/thread.js";

export const tasks = {
  async train(
    db: Database,
    task: TrainingJobTask,
    monitor: TrainingOptions,
  ): Promise<TrainingResult> {
    return (await import("../training/rollout.js")).trainAndJudge(db, task, monitor);
  },
  async evaluate(db: Database, task: EvaluationTask, monitor: TrainingOptions): Promise<Report> {
    return (await import("../training/evaluation/evaluate.js")).evaluate(db, task, monitor);
  },
  async checkpoint(db: Database, id: number): Promise<null> {
    await (await import("../shop/live-catalog.js")).makeCheckpoint(db, id);
    return null;
  },
  async findKind(
    db: Database,
    { path, ...options }: ImportOptions & { path: string },
  ): Promise<Kind> {
    return (await import("../import/find-kind.js")).findKind(path, {
      ...options,
      limits: db.limits,
    });
  },
  async import(db: Database, task: ImportTask, { report }: TrainingOptions): Promise<ImportReport> {
    const { importFiles } = await import("../import/import-file.js");
    return importFiles({ ...task, limits: db.limits, report }, (use) => use(db));
  },
};

export type Tasks = typeof tasks;
