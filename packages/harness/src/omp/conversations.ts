import { mkdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { namesIn } from "@librarian/base/files";
import { homeOf, textOrEmpty } from "../locate.ts";
import type { Env } from "../types.ts";
import { type OmpHost, ompFolders, workerProfileName } from "./locate.ts";

/** How the system prompt of every release's workers begins. */
const WORKER_MARK = "You are Librarian's worker.";

/** OMP keeps no session, but it logs each request that a provider rejects, whole. This sends its logs to `scratch`. */
export function redirectLogs(scratch: string, host: OmpHost): Env {
  const name = workerProfileName(host);
  if (!name) return { PI_CONFIG_DIR: relative(homeOf(host), scratch) };
  // OMP follows XDG_STATE_HOME only if the profile's folder exists there.
  mkdirSync(join(scratch, "omp/profiles", name), { recursive: true });
  return { XDG_STATE_HOME: scratch };
}

/** Deletes the worker profile's logs. A profile in another folder logged among the user's, where only its requests go. */
export function eraseConversations(host: OmpHost): void {
  const { root, worker } = ompFolders(host);
  if (workerProfileName(host)) {
    rmSync(join(dirname(worker), "logs"), { recursive: true, force: true });
    return;
  }
  const folder = join(root, "logs/http-400-requests");
  for (const name of namesIn(folder)) {
    if (textOrEmpty(join(folder, name)).includes(`"${WORKER_MARK}`)) rmSync(join(folder, name), { force: true });
  }
}
