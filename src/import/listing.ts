// Tells drafts, archived and hidden products from those on sale, by the columns that systems have for it.

import { nameKey } from "./mapping.js";
import type { Source } from "./steps.js";
import type { Row } from "./table.js";

const [yes, no] = [/^(true|yes|1(\.0)?)$/i, /^(false|no|0(\.0)?)$/i];

/** Any other value says nothing, such as a book's year under "published". */
const signs: { columns: RegExp; listed: RegExp; unlisted: RegExp }[] = [
  {
    columns: /^(product|post)?status$/,
    listed: /^(active|publish(ed)?|enabled)$/i,
    unlisted:
      /^(draft|archived?|unlisted|unpublished|inactive|disabled|hidden|private|pending|future|trash|deleted)$/i,
  },
  // WooCommerce writes -1 for a draft, 0 for a private product and 2 for one that awaits review.
  { columns: /^published(ononlinestore)?$/, listed: yes, unlisted: /^(false|no|(-1|0|2)(\.0)?)$/i },
  { columns: /^(is)?(listed|active|enabled|visible|published)$/, listed: yes, unlisted: no },
  { columns: /^(is)?(hidden|archived|draft)$/, listed: no, unlisted: yes },
  {
    columns: /^(catalog)?visibility(incatalog)?$/,
    listed: /^(visible|catalog|search|published)$/i,
    unlisted: /^(hidden|staging)$/i,
  },
];

export function saysListed(column: string, cell: string): boolean {
  return signs.find(({ columns }) => columns.test(nameKey(column)))?.listed.test(cell) ?? false;
}

/** The reader gives undefined for a row that does not say. Any one column can unlist it. */
export function listingReader({ table, skipped }: Source): (row: Row) => boolean | undefined {
  const found = table.columns.flatMap((column, index) => {
    const sign = signs.find(({ columns }) => columns.test(nameKey(column)));
    return sign && !skipped.has(index) && !table.settlesListing ? { ...sign, index } : [];
  });
  return ({ cells, listed }) => {
    if (found.some(({ unlisted, index }) => unlisted.test(cells[index]))) return false;
    return listed ?? (found.some((sign) => sign.listed.test(cells[sign.index])) || undefined);
  };
}
