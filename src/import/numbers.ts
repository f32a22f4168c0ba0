// Reads numbers with a decimal point or a decimal comma.

import { InputError } from "../errors.js";
import { quoted } from "./cells.js";
import type { Reading, ReadingSurvey } from "./readings.js";
import type { Table } from "./table.js";

export type Decimal = "point" | "comma";

function reading(name: Decimal, mark: string, groupMark: string): Reading {
  const grouped = `[1-9]\\d{0,2}(?:[${groupMark} '’]\\d{3})+|[1-9]\\d?(?:[${groupMark}]\\d\\d)+[${groupMark}]\\d{3}`;
  const shape = new RegExp(`^([+-]?)(\\d*|${grouped})(?:[${mark}](\\d+))?(e[+-]?\\d+)?$`, "i");
  const usual = new RegExp(`^-?\\d{1,15}([${mark}]\\d+)?$`);
  return {
    name,
    read(text): number | undefined {
      // Nearly every cell is this plain, and the rest takes ten times as long.
      if (usual.test(text)) return Number(mark === "." ? text : text.replace(mark, "."));
      const plain = text
        // Full-width digits and odd spaces only: normalizing all of it would make 102 of 10².
        .replace(/[\uff01-\uff5e\s]/g, (character) => character.normalize("NFKC"))
        .replace("−", "-")
        .replace(/^(-?)\p{Sc} ?| ?\p{Sc}$/u, "$1");
      const [, sign, whole, fraction = "", exponent = ""] = shape.exec(plain) ?? [];
      if (!whole && !fraction) return undefined;
      const value = Number(`${sign}${whole.replace(/\D/g, "")}.${fraction}${exponent}`);
      return Number.isFinite(value) ? value : undefined;
    },
  };
}

const point = reading("point", ".", ",");
const comma = reading("comma", ",", ".");

export function numberReadings(decimal?: Decimal): Reading[] {
  return [point, comma].filter(({ name }) => name === (decimal ?? name));
}

/** `surveys` are those of all the file's number columns, which settle each other's doubts. */
export function numberReader(
  table: Table,
  column: number,
  survey: ReadingSurvey,
  surveys: ReadingSurvey[],
): Reading["read"] {
  const { doubt } = survey;
  if (!doubt) return survey.reader();
  if (!survey.isMixed) {
    const shown = new Set(
      surveys.flatMap(({ possible }) => (possible.length === 1 ? possible : [])),
    );
    if (shown.size === 1) return [...shown][0].read;
    if (shown.size === 0 && !table.mayGroupWithPoints && !doubt.text.includes(",")) {
      return point.read;
    }
  }
  const { line, text } = doubt;
  throw new InputError(
    `${table.name}:${line}: ${quoted(text)} in the column "${table.columns[column]}" is ${point.read(text)} with --decimal point and ${comma.read(text)} with --decimal comma. Add the one that is meant.`,
  );
}
