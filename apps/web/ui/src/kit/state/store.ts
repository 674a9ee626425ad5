import { useLayoutEffect, useReducer } from "preact/hooks";

/** A value that components follow. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

/** A store's value, or a part of it. The component renders again when that changes. */
export function useStore<T, Part = T>(store: Store<T>, pick = (value: T) => value as unknown as Part): Part {
  const [, update] = useReducer<number, undefined>((count) => count + 1, 0);
  const part = pick(store.value);
  useLayoutEffect(() => {
    const check = (): void => {
      if (pick(store.value) !== part) update(undefined);
    };
    check();
    return store.subscribe(check);
  });
  return part;
}

/** What this browser keeps under a key. Storage may be switched off or full, and then nothing is kept. */
export function recall(key: string, area: "localStorage" | "sessionStorage" = "localStorage"): string | undefined {
  try {
    return window[area].getItem(`librarian.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Keeps a value in this browser, or with `undefined` forgets it. */
export function keep(key: string, value?: string, area: "localStorage" | "sessionStorage" = "localStorage"): void {
  try {
    if (value === undefined) window[area].removeItem(`librarian.${key}`);
    else window[area].setItem(`librarian.${key}`, value);
  } catch {}
}

/** The rest of each kept key that starts with `start`. */
export function keysOf(start: string, area: "localStorage" | "sessionStorage" = "localStorage"): string[] {
  const prefix = `librarian.${start}`;
  try {
    return Object.keys(window[area]).flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));
  } catch {
    return [];
  }
}
