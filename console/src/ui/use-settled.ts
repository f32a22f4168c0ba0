import { useEffect, useState } from "react";

/** The value as it was at the last pause in typing. */
export function useSettled<Value extends string | boolean>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setSettled, 250, value);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
