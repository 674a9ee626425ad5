import "./markdown.css";
import { ChevronLeft, ChevronRight } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button } from "../kit/controls.tsx";
import { navigate, unescapeUrl, useLocation } from "../kit/router.ts";
import { useSession } from "../kit/state/session.ts";
import { toContent } from "./content.ts";
import type { Place } from "./links.ts";
import { anchorOf, type Parsed, parse, parseInline } from "./parse.ts";

interface Props extends Place {
  /** The text is the page's main content: it is set larger, and the URL's `#heading` points into it. */
  document?: boolean;
  /** One line, such as a log entry. */
  inline?: boolean;
}

/** Untrusted Markdown, rendered and sanitised. */
export function Markdown({ text, ...props }: Props & { text: string }) {
  const parsed = useMemo(() => (props.inline ? parseInline(text) : parse(text)), [text, props.inline]);
  return <Rendered parsed={parsed} {...props} />;
}

/** The same for a text that the caller has parsed, to show its headings too. */
export function Rendered({ parsed: { parts }, document, inline, ...place }: Props & { parsed: Parsed }) {
  const ref = useRef<HTMLDivElement>(null);
  const url = useLocation();
  const { lineBreaks } = useSession();
  const [local, setLocal] = useState({ hash: "" });
  const jump = document ? url : local;
  const anchor = anchorOf(unescapeUrl(jump.hash.slice(1)));
  const wanted = useMemo(() => partWith(parts, anchor), [parts, anchor]);
  const html = parts[wanted] ?? "";
  const links = JSON.stringify(place.links);

  useLayoutEffect(() => ref.current?.replaceChildren(toContent(html, place)), [html, place.from, links]);
  useEffect(() => {
    const targets = [...(ref.current?.querySelectorAll<HTMLElement>("[data-anchor]") ?? [])];
    const target = targets.find(({ dataset }) => anchorOf(dataset.anchor ?? "") === anchor);
    if (anchor) reveal(target ?? (/^part-\d+$/.test(anchor) ? ref.current : null));
  }, [jump]);

  const go = (hash: string): void => (document ? navigate(hash) : setLocal({ hash }));
  const follow = (event: MouseEvent): void => {
    const href = (event.target as Element).closest("a")?.getAttribute("href");
    if (!href?.startsWith("#")) return;
    event.preventDefault();
    go(href);
  };
  const classes = ["markdown", document && "document", document && lineBreaks && "line-breaks"];
  const Tag = (inline ? "span" : "div") as "div";
  return (
    <>
      <Tag ref={ref} class={classes.filter(Boolean).join(" ")} onClick={follow} />
      {parts.length > 1 && (
        <nav class="row parts" aria-label="Parts of this text">
          <Button icon={ChevronLeft} label="Previous part" disabled={!wanted} onClick={() => go(`#part-${wanted}`)} />
          Part {wanted + 1} of {parts.length}
          <Button
            icon={ChevronRight}
            label="Next part"
            disabled={wanted === parts.length - 1}
            onClick={() => go(`#part-${wanted + 2}`)}
          />
        </nav>
      )}
    </>
  );
}

function partWith(parts: string[], anchor: string): number {
  if (parts.length === 1 || !anchor) return 0;
  const holding = parts.findIndex((html) => html.includes(`data-anchor="${anchor}"`));
  const numbered = Number(/^part-(\d+)$/.exec(anchor)?.[1] ?? 1) - 1;
  return holding >= 0 ? holding : Math.max(0, Math.min(numbered, parts.length - 1));
}

function reveal(target: HTMLElement | null): void {
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null)
    fold.open = true;
  if (!target.matches("a")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}
