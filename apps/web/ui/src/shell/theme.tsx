import { Moon, Sun, SunMoon } from "lucide-preact";
import { Button } from "../kit/controls.tsx";
import { keep, recall, Store, useStore } from "../kit/state/store.ts";

const THEMES = {
  system: { icon: SunMoon, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;
type Theme = keyof typeof THEMES;

const stored = recall("theme") ?? "";
export const theme = new Store<Theme>(Object.hasOwn(THEMES, stored) ? (stored as Theme) : "system");

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme.value;
}

export function ThemeButton() {
  const current = useStore(theme);
  const { icon, next } = THEMES[current];
  const change = (): void => {
    keep("theme", next);
    theme.set(next);
    applyTheme();
  };
  return <Button tone="quiet" icon={icon} label={`Theme: ${current}. Switch to ${next}`} onClick={change} />;
}
