// A mistake in a rule, with its place.

import { InputError } from "../../errors.js";

export class RuleError extends InputError {
  override name = "RuleError";
  readonly line: number;
  readonly column: number;

  constructor(text: string, offset: number, cause: string) {
    const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
    const column = [...lines[lines.length - 1]].length + 1;
    super(`Line ${lines.length}, column ${column}: ${cause}`);
    this.line = lines.length;
    this.column = column;
  }
}
