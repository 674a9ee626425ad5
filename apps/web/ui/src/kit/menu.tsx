import "./menu.css";
import { Ellipsis, type LucideIcon } from "lucide-preact";
import { useRef, useState } from "preact/hooks";

interface MenuItem {
  title: string;
  icon: LucideIcon;
  danger?: boolean;
  onChoose: () => void;
}

/** A button that unfolds further buttons. Tab and the arrow keys move among them, and Escape folds them away. */
export function Menu({ label, items }: { label: string; items: MenuItem[] }) {
  const [open, setOpen] = useState(false);
  const ref = useRef<HTMLFieldSetElement>(null);
  const buttons = (): HTMLElement[] => [...(ref.current?.querySelectorAll("button") ?? [])];
  const close = (): void => {
    buttons()[0]?.focus();
    setOpen(false);
  };
  const onKey = (event: KeyboardEvent): void => {
    if (event.key === "Escape") close();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !open) return;
    event.preventDefault();
    const all = buttons();
    all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
  };
  const choose = ({ onChoose }: MenuItem): void => {
    close();
    onChoose();
  };
  return (
    <fieldset
      ref={ref}
      class="action-menu"
      onKeyDown={onKey}
      // Safari gives a clicked button no focus, which would fold the menu before the click lands.
      onMouseDown={(event) => event.preventDefault()}
      onFocusOut={(event) => ref.current?.contains(event.relatedTarget as Node | null) || setOpen(false)}
    >
      <button
        type="button"
        class="button quiet small icon-only"
        aria-label={label}
        title={label}
        aria-expanded={open}
        onClick={(event) => {
          event.currentTarget.focus();
          setOpen(!open);
        }}
      >
        <Ellipsis size={16} />
      </button>
      {open && (
        <div>
          {items.map((item) => (
            <button key={item.title} type="button" class={item.danger ? "danger" : ""} onClick={() => choose(item)}>
              <item.icon size={15} />
              {item.title}
            </button>
          ))}
        </div>
      )}
    </fieldset>
  );
}
