// Values and names as a rule spells them.

import { keywords } from "./language";

export function literal(value: unknown): string {
  return typeof value === "string"
    ? `'${value.replaceAll("'", "''")}'`
    : String(value).toUpperCase();
}

export function nameInRule(name: string): string {
  const isPlain = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !keywords.includes(name.toUpperCase());
  return isPlain ? name : `\`${name.replaceAll("`", "``")}\``;
}
