// Who is signed in. The key is kept for this tab only.

import { createContext, useContext } from "react";
import type { Scope } from "./generated/graphql";

export interface Session {
  key: string;
  name: string;
  scopes: Scope[];
  signOut(): void;
}

const storageName = "espalier-key";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

/** Only spares people a refusal. The server decides. */
export function useMay(scope: Scope): boolean {
  const { scopes } = useSession();
  return scopes.includes(scope) || scopes.includes("ADMIN");
}

export function storedKey(): string | null {
  return sessionStorage.getItem(storageName);
}

export function storeKey(key: string | null): void {
  if (key === null) sessionStorage.removeItem(storageName);
  else sessionStorage.setItem(storageName, key);
}

/** The demo prints a link that ends in #key=, which a browser sends to no server. True if there was one. */
export function takeKeyFromAddress(): boolean {
  const key = new URLSearchParams(location.hash.replace(/^#\/?/, "")).get("key");
  if (key === null) return false;
  history.replaceState(null, "", "#/try");
  if (key) storeKey(key);
  return true;
}
