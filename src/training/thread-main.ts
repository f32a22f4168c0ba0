// The thread that trains one model, or fits the ranker for a thread that does.

import { InputError } from "../errors.js";
import type { GenerativeModel } from "../models/kinds/generative/model.js";
import { withOtherItems } from "../models/kinds/generative/other-items.js";
import { prepareAlone } from "../models/kinds/generative/prepare-items.js";
import { stageOf, type TrainingMonitor, trainingThreads } from "../models/learning.js";
import { type ModelFile, writeModelFile } from "../models/model-file.js";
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
    const monitor = monitorOf(canceled);
    const model = await trainKind(kind, { ...data, dropContents }, settings, monitor);
    let file = { kind, itemNumbers: data.itemNumbers, model };
    if (data.otherCount > 0) {
      const others = { count: data.otherCount, next: () => listener.otherItems() };
      const onProgress = stageOf(monitor, "Reading the other items");
      file = await withOtherItems(file as ModelFile<GenerativeModel>, others, {
        threads: trainingThreads,
        onProgress,
      });
    }
    const bytes = writeModelFile(file);
    return { kind, settings: model.settings, report: model.report, bytes };
  },
  async tokenize({ settings, data }, canceled): Promise<FittedTokenizer> {
    const items = await prepareAlone(data, settings, monitorOf(canceled));
    return { bytes: writeTokenizer(items), codes: items.codeReport };
  },
  fitRanker: (task, canceled) => replayAndFit(task, monitorOf(canceled)),
} satisfies TrainingThread);
