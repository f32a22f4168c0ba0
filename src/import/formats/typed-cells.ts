// Writes the values of a format that has types as cells, in spellings that can be read in only one way.

export function cellOf(value: unknown): string {
  if (typeof value === "string") return value.trim();
  if (value instanceof Date)
    return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (typeof value !== "number") return value == null ? "" : String(value);
  if (Number.isNaN(value)) return "";
  // The last digits of 19.990000000000002 are those of the format's arithmetic.
  const text = String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  // 1.234 would be a thousand and more beside a column with decimal commas.
  return /^-?[1-9]\d{0,2}\.\d{3}$/.test(text) ? `${text}0` : text;
}
