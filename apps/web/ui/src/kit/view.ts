import type { LucideIcon } from "lucide-preact";
import type { ComponentType } from "preact";

export interface ViewProps {
  /** The unescaped part of the path after the view's own: `a/b.md` at `/read/a/b.md`, "" at `/read`. */
  rest: string;
}

/** An entry of the navigation, which answers at `/<name>` and everything below it. */
export interface View {
  name: string;
  title: string;
  icon: LucideIcon;
  component: ComponentType<ViewProps>;
  /** Other first path segments that belong to it. */
  also?: string[];
}
