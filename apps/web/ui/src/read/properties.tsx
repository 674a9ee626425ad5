import { FileText, Globe, Quote } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ConceptPage as Concept, Source } from "../../../src/routes/api-types.ts";
import { Badge, Facts, Markdown, pathHref } from "../kit/index.ts";

/** The fields that the page already shows in its own way. */
const SHOWN = /^(?:type|title|description|tags|status|generated|timestamp|verified|stale_after|project)$/i;
const MAX_SOURCES = 6;

/** The rest of the frontmatter, as names and values. */
export function Properties({ concept }: { concept: Concept }) {
  const fields = Object.entries(concept.frontmatter).filter(([name]) => !SHOWN.test(name));
  if (fields.length === 0) return null;
  return (
    <details class="box fold properties" open={fields.some(([name]) => name !== "sources")}>
      <summary>Properties</summary>
      <div class="box-body">{show(Object.fromEntries(fields), concept)}</div>
    </details>
  );
}

function show(value: unknown, concept: Concept): ComponentChildren {
  if (Array.isArray(value)) {
    return (
      <ul class={value.some((item) => item && typeof item === "object") ? "records" : "row tight"}>
        {value.map((item, at) => (
          <li key={at}>
            {typeof item === "object" || isLink(String(item)) ? show(item, concept) : <Badge>{String(item)}</Badge>}
          </li>
        ))}
      </ul>
    );
  }
  if (value && typeof value === "object") {
    return (
      <Facts facts={Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, show(inner, concept)]))} />
    );
  }
  const text = String(value ?? "");
  if (isLink(text)) return <Markdown inline text={text} from={concept.path} links={concept.links} />;
  return <span class={text.trim().includes("\n") ? "verbatim mono" : "verbatim"}>{text}</span>;
}

function isLink(text: string): boolean {
  return /^(?:https?:\/\/\S+|\[\[.+\]\])$/.test(text);
}

/** A concept's sources, as one badge each. The properties have the details. */
export function Sources({ sources }: { sources: Source[] }) {
  const badge = ({ resource, title, path, changed }: Source, at: number) => {
    const isWeb = /^https?:\/\//i.test(resource);
    const Icon = path ? FileText : isWeb ? Globe : Quote;
    const outside = isWeb ? { href: resource, target: "_blank", rel: "noopener noreferrer nofollow" } : undefined;
    return (
      <a
        key={at}
        class={changed ? "badge source warn" : "badge source"}
        title={resource}
        {...(path ? { href: pathHref(path) } : outside)}
      >
        <Icon size={13} />
        <span>
          {changed && "Changed: "}
          {title ?? resource}
        </span>
      </a>
    );
  };
  return (
    <div class="row tight">
      <span class="fine">Sources</span>
      {sources.slice(0, MAX_SOURCES).map(badge)}
      {sources.length > MAX_SOURCES && (
        <span class="fine">and {sources.length - MAX_SOURCES} more, under Properties</span>
      )}
    </div>
  );
}
