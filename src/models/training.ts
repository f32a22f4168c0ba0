// What every kind of model learns from, and what it leaves behind.

import type { Histories } from "./histories.js";

/** An item's words. Numbers, booleans and dates are left out, so stock and price never move it. */
export interface ItemContent {
  title: string | null;
  description: string | null;
  /** Text attributes by name, each as a list. */
  attributes: Record<string, string[]>;
}

export interface TrainingData {
  contents: ItemContent[]; // [row]
  histories: Histories;
}

export interface TrainingProgress {
  stage: string;
  done: number;
  total: number;
  loss?: number;
}

export interface TrainingMonitor {
  report(progress: TrainingProgress): void;
  /** Called between runs, never during one. Throws if the training has been canceled. */
  checkCanceled(): void;
}

/** Both at 10. */
export interface Figures {
  recall: number;
  ndcg: number;
}

export interface CurvePoint {
  epoch: number;
  loss: number;
  /** NDCG@100. Missing once the model learns from the validation events too. */
  validation?: number;
}

/** Stored beside the model, for people. */
export interface TrainingReport {
  /** Missing if there were too few events to hold any out. */
  validation?: { events: number; model: Figures; popularity: Figures };
  curve: CurvePoint[];
  warnings: string[];
}

export interface TrainedModel {
  /** With the defaults filled in. */
  settings: object;
  report?: TrainingReport;
}

/** Throws to stop the work. */
export type OnProgress = (done: number, total: number, loss?: number) => void;

export function stageOf(monitor: TrainingMonitor, stage: string): OnProgress {
  return (done, total, loss) => {
    monitor.checkCanceled();
    monitor.report({ stage, done, total, loss });
  };
}
