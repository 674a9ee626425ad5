import { CircleAlert, Lock, type LucideIcon, SearchX } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Button } from "./controls.tsx";
import { useSession } from "./state/session.ts";
import { Notice } from "./surfaces.tsx";
import type { Query } from "./use-api.ts";

/** What stands where there is nothing to show. Say why, and what to do next. */
export function Empty(props: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <props.icon size={22} />
      </span>
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
      <i />
    </div>
  );
}

/** A query's data, or its loading or error state. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, reload } = query;
  if (data !== undefined) return <>{children(data)}</>;
  if (!error) return <Loading />;
  const missing = error.status === 404;
  return (
    <div role="alert">
      <Empty icon={missing ? SearchX : CircleAlert} title={missing ? "Not found" : "This could not be loaded"}>
        <p>{error.message}</p>
        {missing ? <Button href="/">Go to the memory</Button> : <Button onClick={reload}>Try again</Button>}
      </Empty>
    </div>
  );
}

/** Says how to get control of a service whose `AUTH_TOKEN` is blank. `to` completes "To ...". Any other shows nothing. */
export function ReadOnly({ to }: { to: string }) {
  if (useSession().signedIn) return null;
  return (
    <Notice icon={Lock}>
      <strong>Read-only.</strong> To {to}, set <code>AUTH_TOKEN</code> and start Librarian again.
    </Notice>
  );
}
