import { BookOpen, Eraser, FileClock, Pencil, SearchX, Waypoints } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../src/routes/api-types.ts";
import { Changes } from "../history/changes.tsx";
import {
  Button,
  Crumbs,
  Empty,
  Loaded,
  Loading,
  Notice,
  pathHref,
  Tabs,
  useApi,
  useSession,
  useTitle,
  withQuery,
} from "../kit/index.ts";
import { ForgetDialog } from "./actions/dialogs.tsx";
import { Toolbar } from "./actions/toolbar.tsx";
import { Article } from "./article.tsx";
import { crumbsOf } from "./cards.tsx";
import { Editor } from "./editor/editor.tsx";
import { isReserved } from "./reserved.tsx";

/** One concept: `tab` is `read`, `history` or `edit`. */
export function ConceptPage({ path, tab: wanted }: { path: string; tab: string }) {
  const hasActions = !isReserved(path);
  const tab = hasActions ? wanted : "read";
  const query = useApi<Concept>(withQuery("/api/concept", { path }));
  const { data: concept, error } = query;
  const isAbsent = error?.status === 404;
  const name = concept?.title ?? path.slice(path.lastIndexOf("/") + 1);
  const { signedIn } = useSession();
  useTitle(name);
  const tabs = [
    { view: "read", title: "Read", icon: BookOpen },
    { view: "edit", title: "Edit", icon: Pencil },
    { view: "history", title: "History", icon: FileClock },
  ].map(({ view, ...rest }) => ({ ...rest, href: pathHref(path, view), current: view === tab }));
  return (
    <div class="concept-page">
      <div class="concept-bar">
        <Crumbs crumbs={[...crumbsOf(path), { title: path.slice(path.lastIndexOf("/") + 1), href: pathHref(path) }]} />
        {hasActions && (
          <>
            <Tabs label="This concept" tabs={tabs} />
            <div class="row">
              <Button
                small
                tone="quiet"
                icon={Waypoints}
                label="Show in the graph"
                href={withQuery("/graph", { focus: path })}
              />
              {concept && signedIn && tab === "read" && <Toolbar concept={concept} />}
            </div>
          </>
        )}
      </div>
      {tab === "read" && concept && <Article concept={concept} />}
      {(tab !== "read" || !concept) && (
        <div class="page">
          <h1 class={tab === "read" ? "unseen" : "subject"}>{name}</h1>
          {tab === "history" && isAbsent && <Deleted path={path} />}
          {tab === "history" && (
            <Changes path={path} whenEmpty={<Button href={pathHref(path, "edit")}>Open the editor</Button>} />
          )}
          {tab === "edit" && <Editor path={path} query={query} />}
          {tab === "read" && !isAbsent && <Loaded query={query}>{() => null}</Loaded>}
          {tab === "read" && isAbsent && (query.errorPredatesWrite ? <Loading /> : <Absent path={path} />)}
        </div>
      )}
    </div>
  );
}

function Absent({ path }: { path: string }) {
  const { signedIn } = useSession();
  if (isReserved(path)) {
    return (
      <Empty icon={SearchX} title="Not found">
        <p>There is no {path}.</p>
        <Button href="/read">Go to the memory</Button>
      </Empty>
    );
  }
  return (
    <Empty icon={SearchX} title="Not found">
      <p>There is no concept at {path}. It may have been moved or deleted.</p>
      <div class="row">
        <Button href={pathHref(path, "history")}>See its history</Button>
        {signedIn && <Button href={pathHref(path, "edit")}>Write it</Button>}
      </div>
    </Empty>
  );
}

function Deleted({ path }: { path: string }) {
  const [open, setOpen] = useState(false);
  const forget = (
    <Button small icon={Eraser} onClick={() => setOpen(true)}>
      Forget
    </Button>
  );
  return (
    <>
      <Notice action={useSession().signedIn && forget}>This concept does not exist now.</Notice>
      {open && <ForgetDialog path={path} onClose={() => setOpen(false)} />}
    </>
  );
}
