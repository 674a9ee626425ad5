export { DiffList, FileDiff } from "../diff/file-diff.tsx";
export { Markdown } from "../markdown/markdown.tsx";
export { download, post, withQuery } from "./api.ts";
export { Button, Filter, SearchBox, Segments, Tabs } from "./controls.tsx";
export { Confirm, Dialog } from "./dialog.tsx";
export { actorName, count, day, duration } from "./format.ts";
export { Marked } from "./marked.tsx";
export { Menu } from "./menu.tsx";
export { navigate, pathHref, useLocation, useParams } from "./router.ts";
export { useSession } from "./state/session.ts";
export { Empty, Loaded, Loading, ReadOnly } from "./states.tsx";
export {
  Badge,
  Box,
  type Crumb,
  Crumbs,
  Facts,
  More,
  Notice,
  Page,
  Paged,
  Snippet,
  Table,
  Time,
  type Tone,
  useTitle,
} from "./surfaces.tsx";
export { toast } from "./toast.tsx";
export { useAction } from "./use-action.ts";
export { type Query, useApi } from "./use-api.ts";
export type { View, ViewProps } from "./view.ts";
