// What a stored model needs before it can be compared. The server checks it too, without loading a replay.

export const leastLaterOrders = 30;

export function tooFewLaterOrders(count: number): string {
  return `A stored model can be compared only on what it has not learned from. That needs ${leastLaterOrders} orders or other events from after its training, and there are ${count}. Until then, go by its validation figures.`;
}
