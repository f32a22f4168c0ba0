// What a model stores so that it can turn any item's content into a vector, as training did.

import type { Vocabulary } from "../../search/tf-idf.js";
import type { Matrix } from "../../tensor/matrix.js";

/** A pretrained encoder is stored whole, so no process that serves it has to download anything. */
export interface EncoderFiles {
  name: string;
  onnx: Uint8Array;
  tokenizer: Uint8Array;
  tokenizerConfig: Uint8Array;
}

export interface ContentSpace {
  /** Kept whatever the source is, because ranking also compares items by their exact words. */
  vocabulary: Vocabulary;
  width: number;
  source:
    | { kind: "tf-idf"; basis: Matrix /* [term or row of buckets, width] */ }
    | { kind: "encoder"; files: EncoderFiles }
    | { kind: "supplied" };
}
