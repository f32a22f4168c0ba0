// A model that was trained elsewhere, as plain data.

/** A prompt is `prefix`, each recent item's tokens with `separator` between items, and `suffix`. */
export interface PromptFormat {
  historyLength: number;
  prefix: number[];
  separator: number[];
  suffix: number[];
}

export interface ImportedSettings extends PromptFormat {
  modelType: string;
  /** Only an encoder-decoder has one. */
  decoderStartToken?: number;
  /** Only for codes that were given as integers. */
  tokenOffsets?: number[];
}

export interface ItemCodes {
  depth: number;
  codebookSize: number;
  codes: Uint16Array; // [row, level]
  /** Each code's place in the vocabulary. It is 0 for a code that no item has. */
  tokens: Int32Array; // [level, code]
}

export type Files = Record<string, Uint8Array>;

export interface ImportedModel extends ItemCodes {
  settings: ImportedSettings;
  /** As they were given. */
  files: Files;
}
