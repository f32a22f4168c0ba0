// The cart, which the browser keeps until its tab is closed.

import { useEffect, useState } from "react";
import type { ProductFragment } from "./generated/graphql";

export interface Line {
  product: ProductFragment;
  quantity: number;
  /** That of the list in which the shopper found it. */
  requestId?: string;
}

interface Contents {
  /** It is made with the cart, so that a checkout that is tried twice records one order. */
  orderId: string;
  lines: Line[];
}

export interface Cart extends Contents {
  add(product: ProductFragment, requestId?: string): void;
  remove(itemId: string): void;
  clear(): void;
}

const storageKey = "cart";

export function useCart(): Cart {
  const [contents, setContents] = useState<Contents>(
    () => JSON.parse(sessionStorage.getItem(storageKey) ?? "null") ?? emptyCart(),
  );
  useEffect(() => sessionStorage.setItem(storageKey, JSON.stringify(contents)), [contents]);
  const { orderId, lines } = contents;
  return {
    ...contents,
    add(product, requestId): void {
      const same = lines.find((line) => line.product.id === product.id);
      setContents({
        orderId,
        lines: same
          ? lines.map((line) => (line === same ? { ...line, quantity: line.quantity + 1 } : line))
          : [...lines, { product, quantity: 1, requestId }],
      });
    },
    remove: (itemId) =>
      setContents({ orderId, lines: lines.filter(({ product }) => product.id !== itemId) }),
    clear: () => setContents(emptyCart()),
  };
}

function emptyCart(): Contents {
  return { orderId: crypto.randomUUID(), lines: [] };
}
