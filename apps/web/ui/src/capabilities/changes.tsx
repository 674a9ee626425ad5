import { Check, CircleCheck } from "lucide-preact";
import type { FileChange, SinceReview } from "../../../src/routes/capabilities.ts";
import type { WaitingUpdate } from "../../../src/routes/sources.ts";
import {
  Button,
  DiffList,
  Empty,
  Loaded,
  Notice,
  navigate,
  Page,
  post,
  toast,
  useAction,
  useApi,
  useParams,
  withQuery,
} from "../kit/index.ts";
import { withInvisiblesShown } from "./invisibles.ts";
import { capabilityHref } from "./review.tsx";

const CRUMBS = [
  { title: "Capabilities", href: "/capabilities" },
  { title: "Sources", href: "/capabilities/sources" },
];

/** What a source offers for one capability, and the button that takes it. */
export function UpdatePage() {
  const [{ source = "", id = "" }] = useParams();
  const query = useApi<WaitingUpdate>(withQuery("/api/capabilities/sources/update", { source, id }));
  const accept = useAction(async () => {
    const { name, hash } = query.data as WaitingUpdate;
    const { warnings } = await post<{ warnings: string[] }>("/api/capabilities/sources/accept", { source, name, hash });
    toast(`Imported ${id}.`, warnings);
    navigate(capabilityHref(id));
  });
  const button = Boolean(query.data?.changes.length) && (
    <Button tone="primary" icon={Check} busy={accept.busy} onClick={accept.run}>
      Accept
    </Button>
  );
  return (
    <Page
      wide
      title={`Changes to ${id}`}
      crumbs={CRUMBS}
      lead={`From your copy to what ${source} offers now. Accepting them is no review.`}
      actions={button}
    >
      {accept.error && <Notice tone="bad">{accept.error}</Notice>}
      <Loaded query={query}>
        {({ changes }) =>
          changes.length > 0 ? (
            <Changes changes={changes} />
          ) : (
            <Empty icon={CircleCheck} title="Your copy is the same" />
          )
        }
      </Loaded>
    </Page>
  );
}

/** What has changed in an import since its review. `hash` is that of its files now. */
export function ChangesSinceReview({ id, hash }: { id: string; hash?: string }) {
  const query = useApi<SinceReview>(withQuery("/api/capabilities/since-review", { id, hash }));
  return (
    <Loaded query={query}>
      {({ changes }) =>
        changes ? (
          <Changes title="Since your review" changes={changes} />
        ) : (
          <Notice tone="warn">No copy of the reviewed files was kept, so read all of them again.</Notice>
        )
      }
    </Loaded>
  );
}

function Changes({ changes, title }: { changes: FileChange[]; title?: string }) {
  const shown = (text: string | null) => text && withInvisiblesShown(text);
  return (
    <DiffList
      title={title}
      edits={changes.map((change) => ({ ...change, before: shown(change.before), after: shown(change.after) }))}
    />
  );
}
