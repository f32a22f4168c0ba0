// The thread that trains one model.

import { InputError } from "../errors.js";
import { modelKind } from "../models/kinds.js";
import { writeModelFile } from "../models/model-file.js";
import { connectToMainThread } from "./thread.js";
import type { TrainedFile, TrainingListener, TrainingTask } from "./training.js";

export interface TrainingWorker {
  /** `canceled` is shared memory, since this thread reads no message while it computes. */
  train(task: TrainingTask, canceled: Int32Array): Promise<TrainedFile>;
}

const listener = connectToMainThread<TrainingListener>({
  async train({ kind, settings, data }, canceled): Promise<TrainedFile> {
    const model = await modelKind(kind).train(data, settings, {
      report: (progress) => void listener.report.asEvent(progress),
      checkCanceled(): void {
        if (Atomics.load(canceled, 0)) throw new InputError("The training was canceled.");
      },
    });
    const bytes = writeModelFile({ kind, itemNumbers: data.itemNumbers, model });
    return { kind, settings: model.settings, report: model.report, bytes };
  },
} satisfies TrainingWorker);
