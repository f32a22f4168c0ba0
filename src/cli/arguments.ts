// Flags, and parsers for their values.

import { InvalidArgumentError, Option } from "commander";

export function wholeNumber(least: number, most = 2 ** 31 - 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** For a flag that may be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description}; repeat it for more`).argParser(collect);
}
