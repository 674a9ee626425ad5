import { useEffect, useRef } from "preact/hooks";
import { Marked, useLocation } from "../kit/index.ts";
import { unescapeUrl } from "../kit/router.ts";

/**
 * A page's text. When the address ends in `#<chapter>`, it scrolls to the line that holds that title, or else to the
 * page's top. `isCurrent` is false while an earlier page is still shown.
 */
export function PageText({ text, mark, isCurrent }: { text: string; mark: string; isCurrent: boolean }) {
  const url = useLocation();
  const chapter = unescapeUrl(url.hash.slice(1));
  const start = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    if (!chapter || !isCurrent) return;
    start.current?.focus({ preventScroll: true });
    start.current?.scrollIntoView();
  }, [url, isCurrent]);
  const at = chapter ? startOf(chapter, text) : 0;
  return (
    <div class="verbatim book-text">
      <Marked text={text.slice(0, at)} query={mark} />
      <span ref={start} class="book-start" tabIndex={-1} />
      <Marked text={text.slice(at)} query={mark} />
    </div>
  );
}

/** The offset of the last line that is the title, apart from numbers and punctuation. The first may be a running head. */
function startOf(title: string, text: string): number {
  const letters = (line: string): string => line.toLowerCase().replace(/\P{L}/gu, "");
  const wanted = letters(title);
  return (wanted && [...text.matchAll(/^.+$/gm)].findLast(([line]) => letters(line) === wanted)?.index) || 0;
}
