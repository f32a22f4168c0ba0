// What an import found in a file that its user should know of.

import type { ReactNode } from "react";
import type { ImportReport } from "../api/upload";
import { some } from "../ui/format";
import { Notice } from "../ui/states";

export function ImportNotes({
  returns = 0,
  inGuestOrders = 0,
  forUnknownItems = 0,
  withoutUser = 0,
  withoutItem = 0,
  undone = 0,
  takenBack = 0,
  unlisted = 0,
  lacking,
  leftOutBefore = 0,
  unknownTypes = [],
}: ImportReport["summary"]): ReactNode {
  return (
    <>
      {returns + inGuestOrders > 0 && (
        <Notice tone="plain">
          Among them: {some(returns, "return")}, and {some(inGuestOrders, "event")} in orders with
          no customer.
        </Notice>
      )}
      {unlisted > 0 && (
        <Notice tone="plain">
          {some(unlisted, "item")} unlisted, such as drafts: kept, and in no list.
        </Notice>
      )}
      {lacking && lacking.items > 0 && (
        <Notice tone="plain">
          The file lacks {some(lacking.items, "stored item")}, left as before.
        </Notice>
      )}
      {withoutItem > 0 && (
        <Notice tone="plain">{some(withoutItem, "event")} about no item, left out.</Notice>
      )}
      {undone > 0 && (
        <Notice tone="plain">
          {some(undone, "line")} of cancelled or refunded orders, left out, and{" "}
          {some(takenBack, "stored purchase")} taken back.
        </Notice>
      )}
      {unknownTypes.length > 0 && (
        <Notice tone="warn">
          These types are unknown, and count as views:{" "}
          {unknownTypes.map(({ type, count }) => `“${type}” (${some(count, "event")})`).join(", ")}.
        </Notice>
      )}
      {forUnknownItems > 0 && (
        <Notice tone="warn">
          {some(forUnknownItems, "event")} for unknown items. They count once those items are
          uploaded.
        </Notice>
      )}
      {withoutUser > 0 && (
        <Notice tone="warn">
          {some(withoutUser, "event")} with no user and no order, which are left out.
        </Notice>
      )}
      {leftOutBefore > 0 && (
        <Notice tone="warn">
          {some(leftOutBefore, "event")} in orders with no customer, which are left out, as when
          release 0.1 imported this file. Whoever runs the server can add them.
        </Notice>
      )}
    </>
  );
}
