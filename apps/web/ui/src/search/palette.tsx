import { Search as SearchIcon, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Modal } from "../kit/dialog.tsx";
import { Button, Loaded, navigate, withQuery } from "../kit/index.ts";
import { Store, useStore } from "../kit/state/store.ts";
import { Filters, Hit, hrefOf, type Search, useHits } from "./hits.tsx";

/** Whether the search dialog is open. */
export const searching = new Store(false);

/** Search from any view, with `/` or Ctrl+K. */
export function Palette() {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typing = (event.target as Element).closest?.("input, textarea, select");
      const command = event.ctrlKey || event.metaKey;
      if (!(command ? event.key === "k" : event.key === "/" && !typing) || document.querySelector("dialog[open]"))
        return;
      event.preventDefault();
      searching.set(true);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return useStore(searching) ? <Finder /> : null;
}

/** The words in the dialog when it was last closed without opening a hit. */
let leftWords = "";

function Finder() {
  const [search, setSearch] = useState<Search>({ q: leftWords });
  const [chosen, setChosen] = useState(0);
  // Enter may come before the hits do. It then opens the first of them when they arrive.
  const [entered, setEntered] = useState(false);
  const query = useHits(search, 12);
  const hits = query.data ?? [];
  const close = (): void => {
    leftWords = "";
    searching.set(false);
  };
  const dismiss = (): void => {
    close();
    leftWords = search.q ?? "";
  };
  const change = (changes: Search): void => {
    setSearch((old) => ({ ...old, ...changes }));
    setChosen(0);
    setEntered(false);
  };
  useEffect(() => {
    const hit = hits[chosen];
    if (!entered || query.loading || !hit) return;
    close();
    navigate(hrefOf(hit));
  }, [entered, query.loading]);
  useEffect(() => void document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: "nearest" }), [chosen]);

  const onKey = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) setChosen((at) => (at + step + hits.length) % (hits.length || 1));
    else setEntered(true);
  };
  return (
    <Modal label="Search" class="palette" onClose={dismiss}>
      <div class="palette-input">
        <SearchIcon size={18} />
        <input
          role="combobox"
          aria-label="Search the memory"
          aria-expanded={hits.length > 0}
          aria-controls="hits"
          aria-activedescendant={hits[chosen] && `hit-${chosen}`}
          placeholder="Search the memory"
          autocomplete="off"
          value={search.q ?? ""}
          onInput={(event) => change({ q: event.currentTarget.value })}
          onFocus={(event) => event.currentTarget.select()}
          onKeyDown={onKey}
        />
        <Button small tone="quiet" icon={X} label="Close" onClick={dismiss} />
      </div>
      <div class="row palette-filters">
        <Filters search={search} onChange={change} />
      </div>
      <div id="hits" class="palette-hits" role="listbox" aria-label="Results" hidden={hits.length === 0}>
        {hits.map((hit, at) => (
          <a
            key={hit.path}
            id={`hit-${at}`}
            class="hit"
            role="option"
            tabIndex={-1}
            aria-selected={at === chosen}
            href={hrefOf(hit)}
            onClick={close}
            onPointerMove={() => setChosen(at)}
          >
            <Hit hit={hit} words={search.q ?? ""} />
          </a>
        ))}
      </div>
      <Loaded query={query}>{() => hits.length === 0 && <p class="palette-none">Nothing matches.</p>}</Loaded>
      <footer class="fine">
        <span>
          <kbd>↑</kbd> <kbd>↓</kbd> choose <kbd>Enter</kbd> open <kbd>Esc</kbd> close
        </span>
        <a href={withQuery("/search", search)} onClick={close}>
          All results
        </a>
      </footer>
    </Modal>
  );
}
