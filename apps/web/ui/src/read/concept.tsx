import type { Committed } from "@librarian/bundle";
import { BadgeCheck, BookOpen, FileClock, Pencil, Waypoints } from "lucide-preact";
import { useRef } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../src/routes/api-types.ts";
import { Changes } from "../history/changes.tsx";
import {
  Button,
  Confirm,
  Crumbs,
  Loaded,
  Notice,
  pathHref,
  post,
  Tabs,
  toast,
  useApi,
  useSession,
  useTitle,
  withQuery,
} from "../kit/index.ts";
import { Article } from "./article.tsx";
import { crumbsOf } from "./cards.tsx";
import { Editor } from "./editor.tsx";

/** One concept: `tab` is `read`, `history` or `edit`. */
export function ConceptPage({ path, tab }: { path: string; tab: string }) {
  const query = useApi<Concept>(withQuery("/api/concept", { path }));
  const { data: concept, error } = query;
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
        <Tabs label="This concept" tabs={tabs} />
        <div class="row">
          {concept && signedIn && tab === "read" && concept.trust !== "human-reviewed" && <Verify concept={concept} />}
          <Button
            small
            tone="quiet"
            icon={Waypoints}
            label="Show in the graph"
            href={withQuery("/graph", { focus: path })}
          />
        </div>
      </div>
      {tab === "read" && concept && <Article concept={concept} />}
      {(tab !== "read" || !concept) && (
        <div class="page">
          <h1 class={tab === "read" ? "unseen" : "subject"}>{name}</h1>
          {tab === "history" && error?.status === 404 && <Notice>This concept does not exist now.</Notice>}
          {tab === "history" && <Changes path={path} />}
          {tab === "edit" && <Editor path={path} query={query} />}
          {tab === "read" && <Loaded query={query}>{() => null}</Loaded>}
        </div>
      )}
    </div>
  );
}

function Verify({ concept: { path, hash, title } }: { concept: Concept }) {
  const verify = async (form: FormData): Promise<void> => {
    const { warnings } = await post<Committed>("/api/verify", { path, hash: form.get("hash") });
    toast("Marked as verified.", warnings);
  };
  return (
    <Confirm
      title="Mark as verified?"
      confirm="Mark verified"
      tone="good"
      button={{ small: true, icon: BadgeCheck }}
      onConfirm={verify}
    >
      <SeenVersion hash={hash} />
      <p>
        You say that you have read <strong>{title}</strong> and that it is right. Agents will see it as human-reviewed
        until it is next edited through Librarian.
      </p>
    </Confirm>
  );
}

/** The version that was on screen when the dialog opened, not one that has arrived behind it since. */
function SeenVersion({ hash }: { hash: string }) {
  return <input type="hidden" name="hash" value={useRef(hash).current} />;
}
