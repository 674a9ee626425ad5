import { Check, CircleAlert, CircleCheck, Copy, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "./controls.tsx";
import { ago, count } from "./format.ts";
import { Store, useStore } from "./state/store.ts";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

interface Parent {
  children?: ComponentChildren;
}

/** Names the browser's tab. */
export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Librarian`;
  }, [title]);
}

export interface Crumb {
  title: string;
  href: string;
}

export function Crumbs({ crumbs }: { crumbs: Crumb[] }) {
  return (
    <nav class="crumbs" aria-label="Breadcrumbs">
      {crumbs.map(({ title, href }) => (
        <span key={href}>
          <a href={href}>{title}</a>
        </span>
      ))}
    </nav>
  );
}

/** A view's frame: its heading, the tab's title, and a column for its content. */
export function Page(
  props: Parent & {
    title: string;
    lead?: ComponentChildren;
    actions?: ComponentChildren;
    crumbs?: Crumb[];
    wide?: boolean;
  },
) {
  useTitle(props.title);
  return (
    <div class={props.wide ? "page wide" : "page"}>
      <header class="page-head">
        {props.crumbs && <Crumbs crumbs={props.crumbs} />}
        <h1>{props.title}</h1>
        {props.actions && <div class="row actions">{props.actions}</div>}
        {props.lead && <div class="lead">{props.lead}</div>}
      </header>
      {props.children}
    </div>
  );
}

/** A bordered section. Its content is padded, unless it is a `.list` or a `Table`. */
export function Box({ title, actions, children }: Parent & { title?: ComponentChildren; actions?: ComponentChildren }) {
  return (
    <section class="box">
      {title && (
        <header>
          <h2>{title}</h2>
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      <div class="box-body">{children}</div>
    </section>
  );
}

/** A table that scrolls sideways on a narrow screen. Its children are its `<tr>` rows. */
export function Table({ label, columns, children }: Parent & { label: string; columns: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

export function Badge(props: Parent & { tone?: Tone; icon?: LucideIcon; title?: string; solid?: boolean }) {
  const { tone = "neutral", icon: Icon, solid } = props;
  return (
    <span class={`badge ${tone}${solid ? " solid" : ""}`} title={props.title}>
      {Icon && <Icon size={solid ? 15 : 13} />}
      <span>{props.children}</span>
    </span>
  );
}

const NOTICE_ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

/** A message across the page. A `bad` one is read out at once. */
export function Notice(props: Parent & { tone?: Tone; icon?: LucideIcon; action?: ComponentChildren }) {
  const { tone = "neutral", icon: Icon = NOTICE_ICONS[tone] } = props;
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon size={16} />
      <div>{props.children}</div>
      {props.action}
    </div>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

const clock = new Store(0);
setInterval(() => clock.set(clock.value + 1), 15_000);

/** "5 minutes ago", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  useStore(clock);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ago(at)}
    </time>
  );
}

/** A command or other exact text, with a button that copies it. */
export function Snippet({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <div class="snippet">
      <pre>{text}</pre>
      {navigator.clipboard && (
        <Button small tone="quiet" icon={copied ? Check : Copy} label={copied ? "Copied" : "Copy"} onClick={copy} />
      )}
    </div>
  );
}

/** The button under a list that makes it longer. */
export function More({ onClick, children }: Parent & { onClick: () => void }) {
  return (
    <div class="more">
      <Button small onClick={onClick}>
        {children}
      </Button>
    </div>
  );
}

/** The first `step` of many items, and a button for the next ones. */
export function Paged<T>(props: { items: T[]; step?: number; children: (shown: T[]) => ComponentChildren }) {
  const { items, step = 50 } = props;
  const [limit, setLimit] = useState(step);
  return (
    <>
      {props.children(items.slice(0, limit))}
      {items.length > limit && (
        <More onClick={() => setLimit(limit + step)}>Show more ({count(items.length - limit)} left)</More>
      )}
    </>
  );
}
