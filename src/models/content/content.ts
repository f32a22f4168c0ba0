// Turns an item into a dense vector: TF-IDF projected by a truncated SVD, a pretrained encoder's
// reading of its text, or the vector that the shop gave it.

import { chunk } from "es-toolkit/array";
import { createTfIdf, fitVocabulary, type Vocabulary } from "../../search/tf-idf.js";
import { wordsOf } from "../../search/words.js";
import type { Fitting } from "../../semantic-ids/fitting.js";
import { truncatedSvd } from "../../semantic-ids/svd.js";
import { type Matrix, zeroMatrix } from "../../tensor/matrix.js";
import type { Random } from "../../tensor/random.js";
import { createSparseMultiplier, type SparseMatrix } from "../../tensor/sparse.js";
import type { ItemContent } from "../learning.js";
import { choice, integer, type SettingsOf, text } from "../settings.js";
import { toBasisRows, withBucketRows } from "./bucket-rows.js";
import type { ContentSpace } from "./content-space.js";
import { createSentenceEncoder, readEncoderFiles } from "./sentence-encoder.js";
import { joinWordRows, type WordRows, wordRowsOf } from "./word-rows.js";

const SAMPLE_SIZE = 50_000;
const ITEMS_PER_BLOCK = 2_048;
export const textsPerBatch = 16;
/** So that a long description does not drown the title. */
const DESCRIPTION_CHARACTERS = 400;

export const contentSettings = {
  content: choice("tf-idf", "encoder", "supplied").default(
    "tf-idf",
    "Where an item's content vector comes from.",
  ),
  contentWidth: integer(1, 1_024).default(256, "TF-IDF: the most numbers in that vector."),
  encoder: text().default(
    "Xenova/all-MiniLM-L6-v2",
    "The sentence encoder: a hub name or a folder.",
  ),
};

export interface EncodedContent {
  /** [item, width]. An item that gives nothing to go by gets zeros. */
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
  settings: SettingsOf<typeof contentSettings>,
  fitting: Fitting,
): Promise<ContentSpace> {
  const documents = sampleOf(contents, fitting.random);
  const vocabulary = fitVocabulary(documents);
  if (settings.content === "supplied") {
    const width = contents.find(({ vector }) => vector)?.vector?.length ?? 1;
    return { vocabulary, width, source: { kind: "supplied" } };
  }
  if (settings.content === "encoder") {
    const files = await readEncoderFiles(settings.encoder);
    const encoder = await createSentenceEncoder(files);
    const { shape } = await encoder.encode(contents.slice(0, 1), 1).finally(encoder.release);
    return { vocabulary, width: shape[1], source: { kind: "encoder", files } };
  }
  const known = toBasisRows(createTfIdf(vocabulary)(documents), vocabulary.terms.length, false);
  const basis = withBucketRows(
    await truncatedSvd(known, settings.contentWidth, fitting),
    fitting.random,
  );
  return { vocabulary, width: basis.shape[1], source: { kind: "tf-idf", basis } };
}

function sampleOf(contents: readonly ItemContent[], random: Random): string[][] {
  return Array.from(random.sample(contents.length, SAMPLE_SIZE), (row) => termsOf(contents[row]));
}

/** For a model that needs no content vectors. */
export function fitItemWords(
  contents: ItemContent[],
  random: Random,
): { vocabulary: Vocabulary; words: WordRows } {
  const vocabulary = fitVocabulary(sampleOf(contents, random));
  const tfIdf = createTfIdf(vocabulary);
  const blocks = chunk(contents, ITEMS_PER_BLOCK).map((some) =>
    wordRowsOf(tfIdf(some.map(termsOf))),
  );
  return { vocabulary, words: joinWordRows(blocks) };
}

/** Encodes a whole catalog in batches, which is faster but may round differently. */
export async function encodeContents(
  space: ContentSpace,
  contents: readonly ItemContent[],
  { threads, onProgress }: Fitting,
): Promise<EncodedContent> {
  const encoder = await createContentEncoder(space, { threads, textsPerRun: textsPerBatch });
  return encoder.encode(contents, onProgress).finally(() => encoder.release());
}

/** By default, an item's vector is the same, bit for bit, whatever it is encoded with. */
export async function createContentEncoder(
  space: ContentSpace,
  { threads = 1, textsPerRun = 1 } = {},
): Promise<ContentEncoder> {
  const tfIdf = createTfIdf(space.vocabulary);
  const source = await openSource(space, threads, textsPerRun);
  return {
    async encode(contents, onProgress): Promise<EncodedContent> {
      const vectors = zeroMatrix(contents.length, space.width);
      const words: WordRows[] = [];
      for (let start = 0; start < contents.length; start += ITEMS_PER_BLOCK) {
        const block = contents.slice(start, start + ITEMS_PER_BLOCK);
        const weighted = tfIdf(block.map(termsOf));
        words.push(wordRowsOf(weighted));
        vectors.data.set((await source.vectorsOf(block, weighted)).data, start * space.width);
        onProgress?.(start + block.length, contents.length);
      }
      return { vectors, words: joinWordRows(words) };
    },
    release: async (): Promise<void> => source.release?.(),
  };
}

interface Source {
  vectorsOf(contents: ItemContent[], weighted: SparseMatrix): Promise<Matrix> | Matrix;
  release?(): Promise<void>;
}

async function openSource(
  { source, width, vocabulary }: ContentSpace,
  threads: number,
  textsPerRun: number,
): Promise<Source> {
  if (source.kind === "tf-idf") {
    const { multiply, release } = await createSparseMultiplier(width);
    return {
      vectorsOf: (_, weighted) =>
        multiply(toBasisRows(weighted, vocabulary.terms.length), source.basis),
      release,
    };
  }
  if (source.kind === "encoder") {
    const { encode, release } = await createSentenceEncoder(source.files, threads);
    return { vectorsOf: (contents) => encode(contents, textsPerRun), release };
  }
  return {
    vectorsOf(contents): Matrix {
      const vectors = zeroMatrix(contents.length, width);
      // A vector of another length was supplied for a later model, so this one ignores it.
      for (const [row, { vector }] of contents.entries())
        if (vector?.length === width) vectors.data.set(vector, row * width);
      return vectors;
    },
  };
}

/** An attribute counts by its words and as a whole, so that a brand is more than its words. */
export function termsOf({ title, description, attributes }: ItemContent): string[] {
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
