// A trained GPT4Rec, as plain data.

import type { StoredWeights } from "../../../tensor/weights.js";
import type { TrainingReport } from "../../learning.js";
import type { NetworkSettings, ResolvedSettings } from "./settings.js";
import type { TitleTrie } from "./title-trie.js";
import type { Vocabulary } from "./vocabulary.js";

export interface LanguageModel {
  settings: NetworkSettings;
  vocabulary: Vocabulary;
  /** With the setting `knownTitles`. */
  trie?: TitleTrie;
  weights: StoredWeights;
}

export interface Gpt4RecModel extends LanguageModel {
  settings: ResolvedSettings;
  titles: (string | null)[]; // [row]
  report?: TrainingReport;
}
