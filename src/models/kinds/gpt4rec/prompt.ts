// How titles are put before the language model: in training, and when it is asked for the next one.

import type { NetworkSettings } from "./settings.js";
import type { TitleCoder } from "./vocabulary.js";

/** The tokens that stand around a history's titles. Both are empty without the setting `prompt`. */
export interface Wording {
  opening: number[];
  question: number[];
  separator: number;
}

export interface PromptToken {
  token: number;
  position: number;
  /** Its title's place in the prompt. */
  title: number;
}

export interface TrainingToken extends PromptToken {
  /** 0 for the history, which all later tokens see. Any other branch sees only that and itself. */
  branch: number;
  /** The token that is to be predicted after it, and whether that starts a title. */
  next?: { token: number; isFirst: boolean };
}

export function wordingOf(
  { prompt }: NetworkSettings,
  { encodeWhole, separator }: TitleCoder,
): Wording {
  if (!prompt) return { opening: [], question: [], separator };
  return {
    opening: encodeWhole("Previously, the customer has bought:"),
    question: [separator, ...encodeWhole("In the future, the customer wants to buy")],
    separator,
  };
}

/** The most tokens that a request reads and writes in a row. */
export function mostPositions(
  { historyLength, titleLength }: NetworkSettings,
  { opening, question }: Wording,
): number {
  return opening.length + (historyLength + 1) * (titleLength + 1) + question.length;
}

/** The most that `trainingTokens` gives. */
export function mostTrainingTokens(settings: NetworkSettings, wording: Wording): number {
  const { historyLength, titleLength } = settings;
  const branches = wording.question.length > 0 ? historyLength - 1 : 0;
  return mostPositions(settings, wording) + branches * (wording.question.length + titleLength + 1);
}

/** It ends with the separator that starts the next title. */
export function requestTokens(
  { base }: NetworkSettings,
  wording: Wording,
  titles: number[][],
): PromptToken[] {
  const { opening, question, separator } = wording;
  const parts = [
    opening,
    ...titles.map((title) => [separator, ...title]),
    [...question, separator],
  ];
  return parts
    .flatMap((tokens, part) =>
      tokens.map((token, position) => ({ token, position, title: Math.max(0, part - 1) })),
    )
    .map((one, at) => (base ? { ...one, position: at } : one));
}

/**
 * Predicts the titles from `firstCounted` on. A question stands between a history and its next title,
 * so then each such title is a branch of its own, and all share one reading of the history.
 */
export function trainingTokens(
  { base }: NetworkSettings,
  { opening, question, separator }: Wording,
  titles: number[][],
  firstCounted = 0,
): TrainingToken[] {
  const all: TrainingToken[] = opening.map((token, position) => ({
    token,
    position,
    title: 0,
    branch: 0,
  }));
  let start = opening.length;
  const add = (lead: number[], title: number, branch: number, isCounted: boolean): void => {
    const tokens = [...lead, separator, ...titles[title]];
    for (const [at, token] of tokens.entries()) {
      const next = { token: tokens[at + 1] ?? separator, isFirst: at === lead.length };
      const own = { token, position: base ? start + at : at, title, branch };
      all.push(isCounted && at >= lead.length ? { ...own, next } : own);
    }
  };
  for (const [title, { length }] of titles.entries()) {
    const isCounted = title >= firstCounted;
    if (question.length === 0) add([], title, 0, isCounted);
    else {
      if (isCounted && (title > 0 || titles.length === 1)) add(question, title, title + 1, true);
      if (title + 1 < titles.length) add([], title, 0, false);
    }
    start += length + 1;
  }
  return all;
}
