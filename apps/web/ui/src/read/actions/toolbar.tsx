import { Archive, ArchiveRestore, BadgeCheck, Eraser, FolderInput, Pin, PinOff, Trash2 } from "lucide-preact";
import type { ComponentChildren, ComponentType } from "preact";
import { useState } from "preact/hooks";
import type { ConceptPage as Concept } from "../../../../src/routes/api-types.ts";
import { showsRepo } from "../../kit/collection.ts";
import { Button, Menu } from "../../kit/index.ts";
import type { ActionProps } from "./concept-action.tsx";
import { DeleteDialog, DeprecateDialog, ForgetDialog, MoveDialog, VerifyDialog } from "./dialogs.tsx";
import { PinDialog, UnpinDialog } from "./pin-dialogs.tsx";

/** What can be done to the concept on screen. A dialog acts on the version that was shown when it opened. */
export function Toolbar({ concept }: { concept: Concept }) {
  const [dialog, setDialog] = useState<ComponentChildren>();
  const onClose = (): void => setDialog(undefined);
  const opener = (Chosen: ComponentType<ActionProps>) => (): void =>
    setDialog(<Chosen concept={concept} onClose={onClose} />);
  const forget = (): void => setDialog(<ForgetDialog path={concept.path} concept={concept} onClose={onClose} />);
  const deprecation =
    concept.status === "deprecated"
      ? { title: "Reinstate", icon: ArchiveRestore }
      : { title: "Deprecate", icon: Archive };
  return (
    <>
      {concept.trust !== "human-reviewed" && (
        <Button small icon={BadgeCheck} onClick={opener(VerifyDialog)}>
          Mark verified
        </Button>
      )}
      <Menu
        label="More actions"
        items={[
          ...(concept.pin === "person" ? [] : [{ title: "Pin", icon: Pin, onChoose: opener(PinDialog) }]),
          ...(concept.pin ? [{ title: "Unpin", icon: PinOff, onChoose: opener(UnpinDialog) }] : []),
          { title: "Move or rename", icon: FolderInput, onChoose: opener(MoveDialog) },
          { ...deprecation, onChoose: opener(DeprecateDialog) },
          { title: "Delete", icon: Trash2, danger: true, onChoose: opener(DeleteDialog) },
          ...(showsRepo ? [] : [{ title: "Forget", icon: Eraser, danger: true, onChoose: forget }]),
        ]}
      />
      {dialog}
    </>
  );
}
