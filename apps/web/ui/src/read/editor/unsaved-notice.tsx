import { PencilLine } from "lucide-preact";
import { Button, Notice, pathHref } from "../../kit/index.ts";
import { useUnsavedEdits } from "./unsaved-edits.ts";

/** Leads back to each edit that was left unsaved: all of them, or that of one concept. */
export function UnsavedNotices({ only }: { only?: string }) {
  const paths = useUnsavedEdits().paths();
  const notice = (path: string) => (
    <Notice
      key={path}
      tone="accent"
      icon={PencilLine}
      action={
        <Button small href={pathHref(path, "edit")}>
          Resume
        </Button>
      }
    >
      You have an unsaved edit of <span class="mono verbatim">{path}</span>.
    </Notice>
  );
  return <>{paths.filter((path) => !only || path === only).map(notice)}</>;
}
