// What every kind of model learns from, and what it leaves behind.

/** An item's words. Numbers, booleans and dates are left out, so stock and price never move it. */
export interface ItemContent {
  title: string | null;
  description: string | null;
  /** Text attributes by name, each as a list. */
  attributes: Record<string, string[]>;
}

/** CSR layout: user u's items, oldest first, are items[offsets[u]] up to items[offsets[u + 1]]. */
export interface Histories {
  offsets: Int32Array; // [user + 1]
  items: Int32Array; // [event], rows of the training data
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
