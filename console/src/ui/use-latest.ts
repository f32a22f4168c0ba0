import { type RefObject, useLayoutEffect, useRef } from "react";

/** For code that goes on after an await, when what it closed over may be out of date. */
export function useLatest<Value>(value: Value): RefObject<Value> {
  const latest = useRef(value);
  useLayoutEffect(() => {
    latest.current = value;
  });
  return latest;
}
