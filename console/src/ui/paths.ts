// IDs in addresses. The router undoes one layer of escapes in part, so an ID gets a layer that it leaves alone.

export function pathOf(list: "sets" | "placements", id: string): string {
  return `/${list}/${encodeURIComponent(id).replaceAll("~", "%7E").replaceAll("%", "~")}`;
}

export function idInPath(part: string): string {
  // It reads a broken escape as text, where decodeURIComponent would throw.
  return new URLSearchParams(`id=${part.replaceAll("~", "%")}`).get("id") as string;
}
