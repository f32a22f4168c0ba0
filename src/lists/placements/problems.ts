// Turns what a check throws or a shape finds into the problems that a write reports.

import type { core, ZodError } from "zod";
import { RuleError } from "../../constraints/rules/rule-error.js";
import { InputError } from "../../errors.js";
import type { Problem } from "../../store/inputs.js";
import { invalid } from "../../store/validation.js";

/** `code` is for a mistake that is not in a rule. Any error but an InputError is thrown again. */
export function problemOf(
  error: unknown,
  path: Problem["path"],
  code: Problem["code"] = "INVALID",
): Problem {
  if (!(error instanceof InputError)) throw error;
  return { code: error instanceof RuleError ? "INVALID_RULE" : code, path, message: error.message };
}

export function problemIn(path: Problem["path"], check: () => unknown): Problem | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return problemOf(error, path);
  }
}

/** For `safeParse`, in place of the library's own words for a size. */
export const plainWords: core.ParseContext<core.$ZodIssue> = {
  error(issue): string | undefined {
    if (issue.code === "too_small")
      return issue.origin === "string" ? "It cannot be empty" : `Give at least ${issue.minimum}`;
    if (issue.code !== "too_big") return undefined;
    const unit = { string: " characters", array: " of these" }[issue.origin as string] ?? "";
    return `Give at most ${issue.maximum}${unit}`;
  },
};

export function problemsOfShape({ issues }: ZodError): Problem[] {
  return issues.map(({ path, message }) => invalid(path as Problem["path"], `${message}.`));
}
