import { useEffect, useState } from "preact/hooks";

/** What a person types, once they have paused for `pauseMs`. It keeps a request from going out for every key. */
export function useTyped<T>(value: T, pauseMs: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), pauseMs);
    return () => clearTimeout(timer);
  }, [value, pauseMs]);
  return settled;
}
