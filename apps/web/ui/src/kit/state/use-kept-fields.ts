import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { keepTyped, recallTyped } from "./typed-text.ts";

/** The fields that hold typed text. A password is never kept. */
const TEXT_FIELDS = "textarea, input:is(:not([type]), [type=text], [type=url], [type=search], [type=date])";

/**
 * Keeps what is typed into a form, and puts it back when the form is next shown on this page. Returns a function that
 * drops it. Text that was typed over one value is not put back over another.
 */
export function useKeptFields(form: RefObject<HTMLFormElement | null>, name: string): () => void {
  const keys = useRef<string[]>([]);
  useLayoutEffect(() => {
    const fields = [...(form.current?.querySelectorAll<HTMLInputElement>(TEXT_FIELDS) ?? [])];
    keys.current = fields.map((field, at) => {
      const initial = field.value;
      const key = `form:${JSON.stringify([location.pathname, name, at, initial])}`;
      const typed = recallTyped(key);
      if (typed !== undefined) {
        field.value = typed;
        field.dispatchEvent(new Event("input", { bubbles: true }));
      }
      field.addEventListener("input", () => keepTyped(key, field.value === initial ? undefined : field.value));
      return key;
    });
  }, []);
  return () => {
    for (const key of keys.current) keepTyped(key);
  };
}
