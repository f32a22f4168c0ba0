// An item with its picture, as every page shows it.

import { Package } from "lucide-react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { ShownItemFragment } from "../generated/graphql";

graphql(`
  fragment ShownItem on Item { id title attributes }
`);

const pictureName = /image|picture|photo|thumbnail|poster|img/i;

/** Only http and https become links, so that a javascript: address stays text. */
export function isWebAddress(value: unknown): value is string {
  return typeof value === "string" && /^https?:\/\/\S+$/i.test(value);
}

export function attributesOf({ attributes }: ShownItemFragment): Record<string, unknown> {
  return attributes as Record<string, unknown>;
}

function pictureOf(item: ShownItemFragment): string | undefined {
  return Object.entries(attributesOf(item))
    .flatMap(([name, value]) => (pictureName.test(name) ? value : []))
    .map((value) => String(value).split(/,\s*(?=https?:\/\/)/)[0])
    .find((value) => /^(https?:\/\/|data:image\/)/i.test(value));
}

export function Picture({ item }: { item: ShownItemFragment }): ReactNode {
  const [broken, setBroken] = useState<string>();
  const source = pictureOf(item);
  if (!source || source === broken)
    return (
      <span className="picture">
        <Package />
      </span>
    );
  return (
    <img className="picture" src={source} alt="" loading="lazy" onError={() => setBroken(source)} />
  );
}

export function ItemLine({
  item,
  children,
}: {
  item: ShownItemFragment;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="item">
      <Picture item={item} />
      <div>
        <div className="title">{item.title || item.id}</div>
        <small>{children ?? item.id}</small>
      </div>
    </div>
  );
}

export function ItemList({ items }: { items: ShownItemFragment[] }): ReactNode {
  return (
    <ul className="lines">
      {items.map((item) => (
        <li key={item.id}>
          <ItemLine item={item} />
        </li>
      ))}
    </ul>
  );
}
