import { FileText, Globe, Quote } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ConceptPage as Concept, Source } from "../../../src/routes/wire.ts";
import { actorName, Badge, day, Facts, Markdown, Paged, pathHref } from "../kit/index.ts";

/** The fields that the page already shows in its own way. */
const SHOWN = /^(?:type|title|description|tags|status|generated|timestamp|verified|stale_after|sources|project)$/i;

/** The rest of the frontmatter, as names and values. */
export function Properties({ concept }: { concept: Concept }) {
  const fields = Object.entries(concept.frontmatter).filter(([name]) => !SHOWN.test(name));
  if (fields.length === 0) return null;
  return (
    <details class="box fold properties" open>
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

export function Sources({ sources }: { sources: Source[] }) {
  const item = ({ resource, title, author, lastModified, path, changed }: Source, at: number) => {
    const isWeb = /^https?:\/\//i.test(resource);
    const Icon = path ? FileText : isWeb ? Globe : Quote;
    const outside = isWeb ? { href: resource, target: "_blank", rel: "noopener noreferrer nofollow" } : undefined;
    const link = path ? { href: pathHref(path) } : outside;
    const about = [author && actorName(author), lastModified && day(lastModified.slice(0, 10))].filter(Boolean);
    return (
      <li key={at} class="source" title={resource}>
        <Icon size={14} />
        <div class="grow">
          {link ? <a {...link}>{title ?? resource}</a> : (title ?? resource)}
          {about.length > 0 && <p class="fine">{about.join(" · ")}</p>}
          {changed && <Badge tone="warn">Changed since cited</Badge>}
        </div>
      </li>
    );
  };
  return (
    <section>
      <h2>Sources</h2>
      <Paged items={sources} step={12}>
        {(shown) => <ul>{shown.map(item)}</ul>}
      </Paged>
    </section>
  );
}
