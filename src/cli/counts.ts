// Counts in messages.

export function figure(count: number): string {
  return count.toLocaleString("en-US");
}

export function some(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}
