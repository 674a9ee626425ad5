import { Menu, Search, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Button, useApi, useLocation, type View } from "../kit/index.ts";
import { searching } from "../search/palette.tsx";
import { Collections } from "./collections.tsx";
import { AccountButton } from "./sign-in.tsx";
import { ThemeButton } from "./theme.tsx";
import { SECTIONS } from "./views.ts";

/** The navigation: a column on a wide screen, and a bar with a menu on a narrow one. */
export function Sidebar({ current }: { current?: View }) {
  const [open, setOpen] = useState(false);
  const url = useLocation();
  const dreams = useApi<{ pendingIds: string[] }>("/api/dreams/status", { follows: "dreams" });
  const waiting = dreams.data?.pendingIds.length ?? 0;
  useEffect(() => setOpen(false), [url]);
  return (
    <header class={open ? "sidebar open" : "sidebar"}>
      <a class="brand" href="/">
        <img src="/assets/icon.svg" alt="" width="24" height="24" />
        Librarian
      </a>
      <button type="button" class="find" aria-keyshortcuts="/" onClick={() => searching.set(true)}>
        <Search size={16} />
        <span>Search</span>
        <kbd>{/Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K"}</kbd>
      </button>
      <span class="menu">
        <Button tone="quiet" icon={open ? X : Menu} label="Menu" pressed={open} onClick={() => setOpen(!open)} />
      </span>
      <div class="drawer">
        <Collections />
        <nav aria-label="Views">
          {Object.entries(SECTIONS).map(([heading, views]) => (
            <div key={heading} hidden={views.length === 0}>
              <p>{heading}</p>
              {views.map((view) => (
                <a key={view.name} href={`/${view.name}`} aria-current={view === current ? "page" : undefined}>
                  <view.icon size={17} />
                  {view.title}
                  {view.name === "dreams" && waiting > 0 && (
                    <span class="counter">
                      {waiting}
                      <span class="unseen">{waiting === 1 ? " proposal waits" : " proposals wait"}</span>
                    </span>
                  )}
                </a>
              ))}
            </div>
          ))}
        </nav>
        <div class="account">
          <AccountButton />
          <ThemeButton />
        </div>
      </div>
    </header>
  );
}
