import "./shell.css";
import { messageOf } from "@librarian/base/errors";
import { CircleAlert, Compass, Lock, Unplug } from "lucide-preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import type { Config } from "../../../src/routes/api-types.ts";
import { Button, Empty, Loaded, Notice, Page, useApi, useLocation, type View } from "../kit/index.ts";
import { unescapeUrl } from "../kit/router.ts";
import { offline } from "../kit/state/change-stamps.ts";
import { Session, signingIn } from "../kit/state/session.ts";
import { useStore } from "../kit/state/store.ts";
import { Toasts } from "../kit/toast.tsx";
import { Palette } from "../search/palette.tsx";
import { Sidebar } from "./sidebar.tsx";
import { SignInDialog } from "./sign-in.tsx";
import { viewAt } from "./views.ts";

export function App() {
  const config = useApi<Config>("/api/config");
  return (
    <>
      {config.error?.status === 401 ? (
        <Locked />
      ) : (
        <Loaded query={config}>
          {(session) => (
            <Session.Provider value={session}>
              <Shell />
            </Session.Provider>
          )}
        </Loaded>
      )}
      <SignInDialog />
      <Toasts />
    </>
  );
}

function Shell() {
  const { pathname } = useLocation();
  const [, segment = "", ...rest] = pathname.split("/");
  const view = viewAt(segment);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(view);
  // The focus moves to the new view, as it would on a new page.
  useEffect(() => {
    if (shown.current !== view && !main.current?.contains(document.activeElement)) {
      main.current?.focus({ preventScroll: true });
    }
    shown.current = view;
  }, [view]);
  return (
    <div class="shell">
      <button type="button" class="skip button" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar current={view} />
      <main ref={main} tabIndex={-1}>
        {useStore(offline) && (
          <div class="offline">
            <Notice tone="bad" icon={Unplug}>
              Librarian does not answer. This page will catch up when <code>./start.sh</code> runs again.
            </Notice>
          </div>
        )}
        {view ? <Guarded key={view.name} view={view} rest={unescapeUrl(rest.join("/"))} /> : <Lost />}
      </main>
      <Palette />
    </div>
  );
}

/** Catches a view's error, so that the rest of the app and its other addresses still work. */
function Guarded({ view, rest }: { view: View; rest: string }) {
  const [error, reset] = useErrorBoundary(reportError);
  useEffect(() => {
    if (error) reset();
  }, [useLocation()]);
  if (!error) return <view.component rest={rest} />;
  return (
    <Page title={view.title}>
      <Empty icon={CircleAlert} title="This page could not be drawn">
        <p>{messageOf(error)}</p>
        <Button onClick={reset}>Try again</Button>
      </Empty>
    </Page>
  );
}

function Lost() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no page at this address">
        <Button href="/">Go to the memory</Button>
      </Empty>
    </Page>
  );
}

function Locked() {
  return (
    <main class="locked">
      <h1 class="unseen">Librarian</h1>
      <Empty icon={Lock} title="Sign in to read this memory">
        <p>
          Even reading needs this Librarian’s token. Open the link that <code>./start.sh</code> printed, or paste the
          token.
        </p>
        <Button tone="primary" onClick={() => signingIn.set(true)}>
          Sign in
        </Button>
      </Empty>
    </main>
  );
}
