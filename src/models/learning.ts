// What every kind of model learns from, and what it leaves behind.

import type { Tokenizer } from "../semantic-ids/tokenizer.js";
import type { StoredWeights } from "../tensor/weights.js";
import type { ContentSpace } from "./content/content-space.js";
import type { Histories } from "./histories.js";
import type { ModelBytes } from "./model-file.js";

/** An item's words. Numbers, booleans and dates are left out, so stock and price never move it. */
export interface ItemContent {
  title: string | null;
  description: string | null;
  /** Text attributes by name, each as a list. */
  attributes: Record<string, string[]>;
  /** An embedding that the shop supplied with the item. */
  vector?: Float32Array;
}

export interface ItemPage {
  /** Their permanent numbers. */
  itemNumbers: Int32Array;
  contents: ItemContent[];
}

export interface TrainingData {
  contents: ItemContent[]; // [row]
  /** With at least one event. */
  histories: Histories;
  /** From the file that the setting `ids` names. */
  givenCodes?: Int32Array; // [row, level]
  /** From the model or file that the setting `tokenizerFrom` names. */
  storedTokenizer?: StoredTokenizer;
  /** From the setting `continueFrom`. */
  earlier?: EarlierModel;
  /**
   * Empties `contents`, for a kind that has read them. Every step's buffers set off the garbage
   * collector, which would walk all those objects each time: a third of the work at 1 million items.
   */
  dropContents?(): void;
}

export interface EarlierModel {
  id: string;
  bytes: ModelBytes;
  /** The permanent number of the item in each row of the new training, by which that model knows it. */
  itemNumbers: Int32Array;
}

export interface StoredTokenizer {
  tokenizer: Tokenizer;
  /** Turns an item's content into the vector that the tokenizer takes. */
  contentSpace: ContentSpace;
  /** Whether events shaped it. Some of them may be those that a training now holds out. */
  hasSeenEvents?: boolean;
}

export interface Step {
  /** How much data the step covers, in the same unit as the learner's `epochSize`. */
  size: number;
  /** Updates the weights, and gives the loss before. */
  run(rate: number): Promise<number>;
}

/** A model while it is trained. `Learned` is what it has learned so far. */
export interface Learner<Learned = StoredWeights> {
  /** One pass over the histories, in random order. */
  epoch(histories: Histories): Iterable<Step>;
  /** The sum of its steps' sizes. The default is the number of examples. */
  epochSize?(histories: Histories): number;
  /** For a kind that overfits quickly. Returns a function that restores the present weights. */
  remember?(): Promise<() => Promise<void>>;
  /** The weights as they stand. They may not be a copy, so use them before the next step. */
  current(): Promise<Learned>;
  release(): Promise<void>;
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

/** Both are measured on the first 10 items of each list. */
export interface Figures {
  recall: number;
  ndcg: number;
}

export interface TaskFigures {
  task: string;
  questions: number;
  model: Figures;
  /** The best of the plain rules that were tried, and its figures. */
  rule: string;
  byRule: Figures;
}

export interface CurvePoint {
  epoch: number;
  loss: number;
  /** NDCG@100, or for GPT4Rec a title's probability per token. Missing once the model learns from the validation events too. */
  validation?: number;
}

/** Describes the IDs as the tokenizer gave them, before items that shared one were separated. */
export interface CodeReport {
  /** For each level, the share of its codes that some item has. */
  use: number[];
  /** How many items have the ID of an earlier one. */
  collisions: number;
}

/** Stored beside the model, for people. */
export interface TrainingReport {
  /** Missing if there were too few events to hold any out. */
  validation?: {
    events: number;
    model: Figures;
    popularity: Figures;
    /** What those figures are of, where they come from a replay. Only those of one task compare. */
    task?: string;
    tasks?: TaskFigures[];
  };
  curve: CurvePoint[];
  codes?: CodeReport;
  /** How many numbers it learned, for the kinds whose settings are chosen by that. */
  parameters?: number;
  /** GPT4Rec's loss per token of the held-out titles, before training and after the last check. */
  titleLoss?: { before: number; after: number };
  warnings: string[];
  /** Events with higher numbers are new to the model. Missing in older reports. */
  lastEventNumber?: number;
}

export interface TrainedModel {
  /** With the defaults filled in. */
  settings: object;
  report?: TrainingReport;
}

/** Fixed, since the order of a sum, and so a model's last bits, can depend on it. */
export const trainingThreads = 2;

/** Throws to stop the work. */
export type OnProgress = (done: number, total: number, loss?: number) => void;

export function stageOf(monitor: TrainingMonitor, stage: string): OnProgress {
  return (done, total, loss) => {
    monitor.checkCanceled();
    monitor.report({ stage, done, total, loss });
  };
}
