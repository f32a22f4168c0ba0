// Numbers as people type them: with a decimal point or a decimal comma, whatever the browser's language.

export type Reading<Value> =
  { value: Value; mistake?: undefined } | { value?: undefined; mistake: string };

export function readNumber(typed: string): Reading<number> {
  const text = typed
    .trim()
    .replace(/^−/, "-")
    .replace(/(?<=\d)[\s'’](?=\d{3}\b)/g, "");
  if (text === "") return { mistake: "Fill this in." };
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text))
    return {
      mistake: `Write ${text.replace(",", "")} or ${text.replace(",", ".")}, whichever you mean.`,
    };
  const plain = [
    /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) && text.replace(",", "."),
    /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) && text.replaceAll(",", ""),
    /^-?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/.test(text) && text.replaceAll(".", "").replace(",", "."),
  ].find(Boolean);
  const value = plain ? Number(plain) : Number.NaN;
  return Number.isFinite(value) ? { value } : { mistake: "Write only a number, such as 12.5." };
}
