import "./read.css";
import { ListTree } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { ChangePage } from "../history/change.tsx";
import { Button, Loaded, useLocation, type ViewProps } from "../kit/index.ts";
import { SearchPage } from "../search/page.tsx";
import { ConceptPage } from "./concept.tsx";
import { FolderPage } from "./folder.tsx";
import { Home } from "./home.tsx";
import { Tree, useTree } from "./tree.tsx";

/** The tree, and beside it a concept, a folder, or a page about the whole bundle. */
export function ReadView({ rest }: ViewProps) {
  const url = useLocation();
  const segment = url.pathname.split("/")[1] || "read";
  const path = `/${rest.replace(/\/$/, "")}`;
  const { tree, show } = useTree(path);
  const [open, setOpen] = useState(false);
  useEffect(() => setOpen(false), [url]);
  const bare = tree.data?.concepts === 0;
  return (
    <div class={bare ? "reader bare" : "reader"}>
      <nav class={open ? "tree-pane open" : "tree-pane"} aria-label="Concepts" hidden={bare}>
        <Button small tone="quiet" icon={ListTree} pressed={open} onClick={() => setOpen(!open)}>
          Browse
        </Button>
        <div>
          <Loaded query={tree}>{(root) => <Tree root={root} current={path} show={show} />}</Loaded>
        </div>
      </nav>
      <div class="reading">
        <Content segment={segment} path={path} />
      </div>
    </div>
  );
}

function Content({ segment, path }: { segment: string; path: string }) {
  if (segment === "search") return <SearchPage />;
  if (segment === "changes" && path !== "/") return <ChangePage id={path.slice(1)} />;
  if (path === "/") return <Home tab={segment} />;
  if (segment === "read" && !/\.md$/i.test(path)) return <FolderPage key={path} path={path} />;
  return <ConceptPage key={path} path={path} tab={segment} />;
}
