import { FileText } from "lucide-preact";
import type { ConceptSummary } from "../../../src/routes/api-types.ts";
import { type Crumb, Markdown, pathHref, Time } from "../kit/index.ts";
import { Badges } from "./badges.tsx";

/** Concepts as the rows of a `Box`. */
export function Cards({ cards }: { cards: ConceptSummary[] }) {
  const row = (card: ConceptSummary) => (
    <li key={card.path}>
      <FileText size={16} />
      <div class="grow">
        <div class="row tight">
          <a class="title" href={pathHref(card.path)}>
            {card.title}
          </a>
          <Badges concept={card} brief />
        </div>
        {card.description && (
          <p class="muted clamp">
            <Markdown inline text={card.description} from={card.path} />
          </p>
        )}
      </div>
      <span class="fine nowrap when">
        <Time at={card.date} />
      </span>
    </li>
  );
  return <ul class="list">{cards.map(row)}</ul>;
}

/** The folders above a path. */
export function crumbsOf(path: string): Crumb[] {
  const names = path.split("/").slice(0, -1);
  return names.map((name, at) => ({ title: name || "Memory", href: pathHref(names.slice(0, at + 1).join("/")) }));
}
