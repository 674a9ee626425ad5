import { LoaderCircle, type LucideIcon, Search } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { count } from "./format.ts";

export interface ButtonProps {
  children?: ComponentChildren;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  tone?: "primary" | "good" | "danger" | "quiet";
  small?: boolean;
  /** Makes it a link. */
  href?: string;
  submit?: boolean;
  busy?: boolean;
  disabled?: boolean;
  pressed?: boolean;
  onClick?: () => void;
}

export function Button({ children, icon, label, tone, small, href, submit, busy, ...rest }: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  const shared = {
    class: ["button", tone, small && "small", !children && "icon-only"].filter(Boolean).join(" "),
    "aria-label": label,
    title: label,
    children: [Icon && <Icon key="icon" size={small ? 14 : 16} class={busy ? "spin" : ""} />, children],
  };
  if (href) return <a href={href} {...shared} />;
  return (
    <button
      type={submit ? "submit" : "button"}
      disabled={rest.disabled}
      aria-busy={busy}
      aria-pressed={rest.pressed}
      onClick={() => busy || rest.onClick?.()}
      {...shared}
    />
  );
}

export interface Tab {
  title: string;
  href: string;
  current: boolean;
  icon?: LucideIcon;
  count?: number;
}

/** Links to the parts of a page, each of which has its own URL. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ icon: Icon, ...tab }) => (
        <a key={tab.title} href={tab.href} aria-current={tab.current ? "page" : undefined}>
          {Icon && <Icon size={16} />}
          {tab.title}
          {tab.count !== undefined && <span class="counter">{count(tab.count)}</span>}
        </a>
      ))}
    </nav>
  );
}

interface InputProps {
  /** Its name for a screen reader, and what it shows while empty. */
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}

export function SearchBox({ label, value = "", onChange }: InputProps) {
  return (
    <label class="search-box">
      <Search size={16} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        autocomplete="off"
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

/** A filter with one value or none. `any` is the text for none: "Any type". */
export function Filter({ label, any, options, value = "", onChange }: InputProps & { any: string; options: string[] }) {
  return (
    <select
      class={value ? "chosen" : ""}
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <option value="">{any}</option>
      {(value && !options.includes(value) ? [value, ...options] : options).map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </select>
  );
}

/** A choice among a few, all in view. */
export function Segments<T extends string>(props: {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <fieldset class="segments" aria-label={props.label}>
      {(Object.keys(props.options) as T[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === props.value} onClick={() => props.onChange(option)}>
          {props.options[option]}
        </button>
      ))}
    </fieldset>
  );
}
