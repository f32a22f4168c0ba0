/** Gives a function that makes a user's views. Each comes a minute after the last that it made. */
export function visitsInTurn() {
  let minutes = 0;
  return (userId, itemIds) =>
    itemIds.map((itemId) => ({
      userId,
      itemId,
      type: "view",
      occurredAt: new Date(Date.UTC(2020, 0, 1, 0, minutes++)),
    }));
}
