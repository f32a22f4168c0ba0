// The part of the address after "#": a page's path, and after "?" what is chosen on it. None of it
// reaches a server's log.

import { throttle } from "es-toolkit/function";
import { useEffect, useEffectEvent, useMemo } from "react";
import { useHashLocation } from "wouter/use-hash-location";

type Choices = Record<string, string | string[] | undefined>;

/** For the router, whose own hook would move the choices before the "#". */
export function useHashPath(): [string, typeof goTo] {
  return [useHashLocation()[0].split("?")[0], goTo];
}
useHashPath.hrefs = (path: string): string => `#${path}`;

function goTo(path: string): void {
  location.hash = path;
}

export function withChoices(path: string, choices: Choices): string {
  const pairs = Object.entries(choices).flatMap(([name, given = []]) =>
    [given].flat().map((value) => [name, value]),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function choicesInAddress(): URLSearchParams {
  return new URLSearchParams(location.hash.replace(/^[^?]*\??/, ""));
}

/** Keeps the page's address at `path`. `onEdit` is called when a link or a person changes its choices. */
export function useAddress(path: string, onEdit: (choices: URLSearchParams) => void): void {
  // Safari refuses a page that changes its address ten times a second.
  const write = useMemo(
    () =>
      throttle((next: string) => {
        if (isOnPage(next)) history.replaceState(null, "", `#${next}`);
      }, 150),
    [],
  );
  useEffect(() => write(path), [write, path]);
  const follow = useEffectEvent(() => {
    write.cancel();
    if (!isOnPage(path)) return;
    if (choicesInAddress().size > 0) onEdit(choicesInAddress());
    else write(path);
  });
  useEffect(() => {
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
}

function isOnPage(path: string): boolean {
  return location.hash.slice(1).split("?")[0] === path.split("?")[0];
}

/** The router undoes one layer of escapes in part, so an ID gets a layer that it leaves alone. */
export function pathOf(list: "sets" | "placements", id: string): string {
  return `/${list}/${encodeURIComponent(id).replaceAll("~", "%7E").replaceAll("%", "~")}`;
}

export function idInPath(part: string): string {
  // It reads a broken escape as text, where decodeURIComponent would throw.
  return new URLSearchParams(`id=${part.replaceAll("~", "%")}`).get("id") as string;
}

export function pathOfItem(id: string): string {
  return withChoices("/catalog", { item: id });
}
