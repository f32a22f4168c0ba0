// The thread that trains one model, or fits the ranker for a thread that does.

import { InputError } from "../errors.js";
import { prepareAlone } from "../models/kinds/generative/prepare-items.js";
import type { TrainingMonitor } from "../models/learning.js";
import { writeModelFile } from "../models/model-file.js";
import { connectToMainThread } from "../models/threads/thread.js";
import { writeTokenizer } from "../models/tokenizer-file.js";
import { trainKind } from "./kinds.js";
import { replayAndFit } from "./ranker/replay-and-fit.js";
import type { FittedTokenizer, TrainedFile, TrainingListener, TrainingThread } from "./thread.js";

function monitorOf(canceled: Int32Array): TrainingMonitor {
  return {
    report: (progress) => void listener.report.asEvent(progress),
    checkCanceled(): void {
      if (Atomics.load(canceled, 0)) throw new InputError("The training was canceled.");
    },
  };
}

const listener = connectToMainThread<TrainingListener>({
  async train({ kind, settings, data }, canceled): Promise<TrainedFile> {
    const dropContents = (): void => void data.contents.splice(0);
    const model = await trainKind(kind, { ...data, dropContents }, settings, monitorOf(canceled));
    const bytes = writeModelFile({ kind, itemNumbers: data.itemNumbers, model });
    return { kind, settings: model.settings, report: model.report, bytes };
  },
  async tokenize({ settings, data }, canceled): Promise<FittedTokenizer> {
    const items = await prepareAlone(data, settings, monitorOf(canceled));
    return { bytes: writeTokenizer(items), codes: items.codeReport };
  },
  fitRanker: (task, canceled) => replayAndFit(task, monitorOf(canceled)),
} satisfies TrainingThread);
