import { plural } from "@librarian/base/text";
import { Archive, Hourglass, Pin } from "lucide-preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../src/routes/api-types.ts";
import {
  actorName,
  Badge,
  day,
  Markdown,
  Notice,
  Paged,
  pathHref,
  Time,
  useLocation,
  withQuery,
} from "../kit/index.ts";
import { hasNavigated } from "../kit/router.ts";
import { Rendered } from "../markdown/markdown.tsx";
import { type Heading, parse } from "../markdown/parse.ts";
import { Badges } from "./badges.tsx";
import { UnsavedNotices } from "./editor/unsaved-notice.tsx";
import { Properties, Sources } from "./properties.tsx";
import { isReserved, ReservedNotice } from "./reserved.tsx";

const PINS = { person: "Pinned", agent: "Pinned by an agent", waiting: "Pin waits for you" };

/** A concept to read, with its outline and backlinks beside it. */
export function Article({ concept }: { concept: Concept }) {
  const { path, title, description, stale, links } = concept;
  const text = concept.body + missingFootnotes(concept);
  const parsed = useMemo(() => parse(text, title), [text, title]);
  const heading = useFocusOnArrival();
  return (
    <div class="article">
      <article class="stack">
        <header class="stack">
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {description && (
            <p class="description">
              <Markdown inline text={description} from={path} />
            </p>
          )}
          {isReserved(path) ? <ReservedNotice path={path} /> : <Standing concept={concept} />}
        </header>
        <UnsavedNotices only={path} />
        {concept.status === "deprecated" && (
          <Notice tone="warn" icon={Archive}>
            <strong>Deprecated.</strong> This is kept for the record. Search ranks it below current concepts.
          </Notice>
        )}
        {stale.length > 0 && (
          <Notice tone="warn" icon={Hourglass}>
            <strong>This may be out of date:</strong> {stale.join("; ")}.
          </Notice>
        )}
        {concept.problems
          .filter(({ kind }) => kind !== "untyped")
          .map(({ line, message }) => (
            <Notice key={message} tone="warn">
              Line {line}: <Markdown inline text={message} />
            </Notice>
          ))}
        <div>
          <Rendered parsed={parsed} document from={path} links={links} />
          {!concept.body.trim() && <p class="muted">This concept has no text.</p>}
        </div>
        <Properties concept={concept} />
      </article>
      <aside class="rail" aria-label="About this concept">
        {parsed.headings.length > 1 && <Outline headings={parsed.headings} />}
        {!isReserved(path) && <Backlinks concept={concept} />}
      </aside>
    </div>
  );
}

/** Moves the focus to a concept that was opened, unless it is in its text already, or in the tree or tabs that opened it. */
function useFocusOnArrival() {
  const ref = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (hasNavigated && !document.activeElement?.closest(".article, .tree, .concept-bar")) {
      ref.current?.focus({ preventScroll: true });
    }
  }, [useLocation()]);
  return ref;
}

/** How far a concept can be trusted, its tags, its sources and its author. */
function Standing({ concept }: { concept: Concept }) {
  const { stale, staleAfter } = concept;
  return (
    <>
      <div class="row tight">
        <Badges concept={concept} stale={stale} />
        {concept.pin && (
          <Badge tone={concept.pin === "waiting" ? "warn" : "accent"} icon={Pin}>
            {PINS[concept.pin]}
          </Badge>
        )}
        {staleAfter && stale.length === 0 && <Badge icon={Hourglass}>Fresh until {day(staleAfter)}</Badge>}
        <span class="row tight">
          {concept.tags.map((tag) => (
            <a key={tag} class="tag" href={withQuery("/search", { tag })}>
              #{tag}
            </a>
          ))}
        </span>
      </div>
      {concept.sources.length > 0 && <Sources sources={concept.sources} />}
      <Byline concept={concept} />
    </>
  );
}

function Byline({ concept: { frontmatter, date, project, usage } }: { concept: Concept }) {
  const signed = (value: unknown): { by?: unknown; at?: unknown } => (value && typeof value === "object" ? value : {});
  const author = signed(frontmatter.generated).by;
  const reviews = [frontmatter.verified].flat().map(signed);
  return (
    <p class="fine">
      Changed <Time at={date} />
      {typeof author === "string" && ` by ${actorName(author)}`}
      {reviews.map(({ by, at }) =>
        typeof by === "string" ? ` · Verified ${typeof at === "string" ? `${day(at)} ` : ""}by ${actorName(by)}` : "",
      )}
      {project && ` · About ${project}`}
      {usage.given > 0 && ` · Given to agents ${plural(usage.given, "time")}`}
      {usage.read > 0 && ` · Read by agents ${plural(usage.read, "time")}`}
    </p>
  );
}

function Backlinks({ concept }: { concept: Concept }) {
  return (
    <section>
      <h2>Backlinks</h2>
      {concept.backlinks.length === 0 && <p class="muted">No concept links here.</p>}
      <Paged items={concept.backlinks} step={20}>
        {(shown) => (
          <ul>
            {shown.map((card) => (
              <li key={card.path}>
                <a href={pathHref(card.path)} title={card.description}>
                  {card.title}
                </a>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}

function Outline({ headings }: { headings: Heading[] }) {
  const item = ({ anchor, level, text }: Heading) => (
    <li key={anchor} style={{ paddingLeft: `${(level - 1) * 12}px` }}>
      <a href={`#${anchor}`}>{text}</a>
    </li>
  );
  return (
    <nav class="outline" aria-label="On this page">
      <h2>On this page</h2>
      <Paged items={headings.filter(({ level, text }) => level <= 3 && text)} step={25}>
        {(shown) => <ul>{shown.map(item)}</ul>}
      </Paged>
    </nav>
  );
}

/** In OKF `[^id]` cites an entry of `sources`, and need not be defined in the text. */
function missingFootnotes({ body, sources }: Concept): string {
  return sources
    .filter(({ id }) => id && body.includes(`[^${id}]`) && !body.includes(`[^${id}]:`))
    .map(({ id, title, resource, path }) => {
      const label = (title ?? resource).replace(/[\\[\]<*_`]/g, "\\$&").replace(/\s+/g, " ");
      const target = path ? pathHref(path).slice("/read".length) : /^https?:[^\s<>]+$/.exec(resource)?.[0];
      return `\n\n[^${id}]: ${target ? `[${label}](<${target}>)` : label}`;
    })
    .join("");
}
