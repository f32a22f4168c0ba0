// What a model stores so that it can turn any item's content into a vector, as training did.

import type { Vocabulary } from "../../search/tf-idf.js";
import type { Matrix } from "../../tensor/matrix.js";
import type { EncoderFiles } from "./encoder-files.js";

export interface ContentSpace {
  /** Kept whatever the source is, because ranking also compares items by their exact words. */
  vocabulary: Vocabulary;
  width: number;
  source:
    | { kind: "tf-idf"; basis: Matrix /* [term, width] */ }
    | { kind: "encoder"; files: EncoderFiles }
    | { kind: "supplied" };
}
