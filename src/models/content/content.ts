// Turns an item's words into a dense vector: TF-IDF, projected by a truncated SVD.

import { createTfIdf, fitVocabulary, type Vocabulary } from "../../search/tf-idf.js";
import { wordsOf } from "../../search/words.js";
import type { Fitting } from "../../semantic-ids/fitting.js";
import { truncatedSvd } from "../../semantic-ids/svd.js";
import { type Matrix, zeroMatrix } from "../../tensor/matrix.js";
import { createSparseMultiplier } from "../../tensor/sparse.js";
import type { ItemContent } from "../training.js";
import { joinWordRows, type WordRows, wordRowsOf } from "./word-rows.js";

const SAMPLE_SIZE = 50_000;
const ITEMS_PER_BLOCK = 4_096;
/** So that a long description does not drown the title. */
const DESCRIPTION_CHARACTERS = 400;

export interface ContentSpace {
  vocabulary: Vocabulary;
  basis: Matrix; // [term, content]
}

export interface EncodedContent {
  /** [item, content], of length at most 1. An item with no known word gets zeros. */
  vectors: Matrix;
  words: WordRows;
}

export interface ContentEncoder {
  encode(
    contents: readonly ItemContent[],
    onProgress?: Fitting["onProgress"],
  ): Promise<EncodedContent>;
  release(): Promise<void>;
}

export async function fitContentSpace(
  contents: readonly ItemContent[],
  { contentWidth }: { contentWidth: number },
  fitting: Fitting,
): Promise<ContentSpace> {
  const sample = fitting.random.sample(contents.length, SAMPLE_SIZE);
  const documents = Array.from(sample, (row) => termsOf(contents[row]));
  const vocabulary = fitVocabulary(documents);
  const basis = await truncatedSvd(createTfIdf(vocabulary)(documents), contentWidth, fitting);
  return { vocabulary, basis };
}

export async function createContentEncoder(space: ContentSpace): Promise<ContentEncoder> {
  const tfIdf = createTfIdf(space.vocabulary);
  const width = space.basis.shape[1];
  const multiplier = await createSparseMultiplier(width);
  return {
    async encode(contents, onProgress): Promise<EncodedContent> {
      const vectors = zeroMatrix(contents.length, width);
      const words: WordRows[] = [];
      for (let start = 0; start < contents.length; start += ITEMS_PER_BLOCK) {
        const documents = contents.slice(start, start + ITEMS_PER_BLOCK).map(termsOf);
        const weighted = tfIdf(documents);
        words.push(wordRowsOf(weighted));
        const block = await multiplier.multiply(weighted, space.basis);
        vectors.data.set(block.data, start * width);
        onProgress?.(start + documents.length, contents.length);
      }
      return { vectors, words: joinWordRows(words) };
    },
    release: (): Promise<void> => multiplier.release(),
  };
}

/** An attribute counts by its words and as a whole, so that a brand is more than its words. */
function termsOf({ title, description, attributes }: ItemContent): string[] {
  const ofAttributes = Object.keys(attributes)
    .sort()
    .flatMap((name) =>
      attributes[name].flatMap((value) => {
        const words = wordsOf(value);
        return [...words, `${name}=${words.join(" ")}`];
      }),
    );
  const text = `${title ?? ""} ${description?.slice(0, DESCRIPTION_CHARACTERS) ?? ""}`;
  return [...wordsOf(text), ...ofAttributes];
}
