// The header, and the page that the address names.

import { type ReactNode, useEffect } from "react";
import { Link, Route, Switch, useLocation, useSearchParams } from "wouter";
import { useCart } from "./cart";
import { CartPage } from "./cart-page";
import { HomePage } from "./home-page";
import { ProductPage } from "./product-page";

export function Storefront(): ReactNode {
  const cart = useCart();
  const [[path], [search]] = [useLocation(), useSearchParams()];
  const id = search.get("id") ?? "";
  useEffect(() => void scrollTo(0, 0), [path, id]);
  return (
    <>
      <nav>
        <Link href="/">Home</Link>
        <Link href="/cart">
          Cart ({cart.lines.reduce((sum, { quantity }) => sum + quantity, 0)})
        </Link>
      </nav>
      <main>
        <Switch>
          <Route path="/product">
            <ProductPage key={id} id={id} cart={cart} />
          </Route>
          <Route path="/cart">
            <CartPage cart={cart} />
          </Route>
          <Route>
            <HomePage />
          </Route>
        </Switch>
      </main>
    </>
  );
}
