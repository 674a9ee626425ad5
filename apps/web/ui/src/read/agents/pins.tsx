import type { PinnedNote } from "@librarian/memory";
import { Badge, Box, Loaded, Paged, pathHref, useApi, useSession } from "../../kit/index.ts";
import { ActionButton } from "../actions/concept-action.tsx";
import { PinDialog, UnpinDialog } from "../actions/pin-dialogs.tsx";

export function usePins() {
  return useApi<PinnedNote[]>("/api/pins");
}

export function isWaiting({ pin }: PinnedNote): boolean {
  return pin === "waiting";
}

/** The pins that wait for a person, and those in effect. */
export function Pins() {
  return (
    <Loaded query={usePins()}>
      {(pins) => {
        const waiting = pins.filter(isWaiting);
        const inEffect = pins.filter((pin) => !isWaiting(pin));
        return (
          <>
            {waiting.length > 0 && (
              <Box
                title="Pins that wait for you"
                actions={<span class="fine">They have no effect until you accept them.</span>}
              >
                <PinList pins={waiting} />
              </Box>
            )}
            <Box title="Pinned">
              {inEffect.length > 0 ? (
                <PinList pins={inEffect} />
              ) : (
                <p class="muted">
                  A pinned note is in every brief. <a href="/search">Open a note</a>, and choose Pin among its actions.
                </p>
              )}
            </Box>
          </>
        );
      }}
    </Loaded>
  );
}

function PinList({ pins }: { pins: PinnedNote[] }) {
  const { signedIn } = useSession();
  const row = ({ path, title, project, pin, text, withheld }: PinnedNote) => (
    <li key={path} class="with-actions">
      <div>
        <div class="row tight">
          <a class="title" href={pathHref(path)}>
            {title}
          </a>
          <Badge>{withheld ? "In no brief" : (project ?? "Every project")}</Badge>
          {pin === "agent" && <Badge tone="accent">By an agent</Badge>}
        </div>
        <p class="muted clamp">{text}</p>
        {withheld && <p class="fine">It is withheld, as {withheld}.</p>}
      </div>
      {signedIn && (
        <fieldset class="row" aria-label={`Pin of ${title}`}>
          {pin === "waiting" && (
            <ActionButton path={path} dialog={PinDialog}>
              Accept
            </ActionButton>
          )}
          <ActionButton path={path} dialog={UnpinDialog}>
            {pin === "waiting" ? "Decline" : "Unpin"}
          </ActionButton>
        </fieldset>
      )}
    </li>
  );
  return (
    <Paged items={pins} step={15}>
      {(shown) => <ul class="list">{shown.map(row)}</ul>}
    </Paged>
  );
}
