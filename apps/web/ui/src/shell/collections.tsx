import { showsRepo } from "../kit/collection.ts";
import { useSession } from "../kit/state/session.ts";

/** Switches between the personal notes and those of the repository that the service was started in. */
export function Collections() {
  const { repository } = useSession();
  if (!repository && !showsRepo) return null;
  // With a target, the router leaves the link to the browser.
  return (
    <nav class="collections" aria-label="Whose notes">
      <a href="/read" target="_self" aria-current={showsRepo ? undefined : "page"}>
        Personal
      </a>
      <a href="/read?notes=repo" target="_self" title={repository?.name} aria-current={showsRepo ? "page" : undefined}>
        Team
      </a>
    </nav>
  );
}
