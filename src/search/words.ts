// Splits text into the words that it is compared by.

const unspaced = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const letter = String.raw`[\p{L}\p{N}\p{M}]`;
const runs = new RegExp(`((?:(?=${letter})[${unspaced}])+)|(?:(?![${unspaced}])${letter})+`, "gu");
const accents = /[\u0300-\u036f]/g;

/** Without case or accents. Scripts with no spaces give every pair of adjacent characters. */
export function wordsOf(text: string): string[] {
  // Most catalogs are ASCII, which needs none of the work below.
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const plain = text.normalize("NFKD").replace(accents, "").normalize("NFC").toLowerCase();
  return Array.from(plain.matchAll(runs)).flatMap(([run, unspacedRun]) =>
    unspacedRun ? pairsOf([...run]) : run,
  );
}

function pairsOf(characters: string[]): string[] {
  if (characters.length === 1) return characters;
  return characters.slice(1).map((character, index) => characters[index] + character);
}
