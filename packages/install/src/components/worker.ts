import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import {
  type Profile,
  planEdit,
  profileServerList,
  readText,
  realPath,
  serversIn,
  withOnlyRelay,
} from "@librarian/clients/edit";
import { BACKENDS } from "@librarian/harness/backends";
import { SERVER_NAME } from "@librarian/harness/locate";
import { adapterOf } from "../harnesses.ts";
import type { Component, Installation, Plan } from "../types.ts";
import type { Ownership } from "./registration.ts";

/** The isolated profile that a harness's workers run in. It never writes to a file of the `ordinary` profiles. */
export function workerComponent(
  installation: Installation,
  profile: Profile,
  ordinary: Profile[],
  ownership: Ownership,
): Component {
  const adapter = adapterOf(installation, profile.harness);
  const title = BACKENDS[profile.harness].title;
  const serverList = profileServerList(profile);

  function servers() {
    try {
      return serversIn(serverList, readText(profile.file) ?? "");
    } catch (error) {
      throw new UserError(`in its ${basename(profile.file)}, ${messageOf(error)}`);
    }
  }

  function planFile(path: string, change: (text?: string) => string, mode?: number) {
    const owner = ordinary.find(({ folder }) => realPath(join(folder, basename(path))) === realPath(path));
    if (owner)
      throw new UserError(`its ${basename(path)} is also that of your profile ${owner.name}, and must be its own`);
    return planEdit(path, change, mode) ?? [];
  }

  /**
   * A profile that lists other servers but not the private one is treated as the user's own. This makes it the worker's
   * only if it was the worker's before, if it is a clone that lists our public server, or with `--force`.
   */
  function planTakeover(): Plan | undefined {
    const listed = servers();
    const isOurs = ownership.force || profile.folder in ownership.record.files || listed.public.length > 0;
    if (!isOurs || listed.private.includes(SERVER_NAME) || !existsSync(profile.folder)) return undefined;
    const edits = [planFile(profile.file, (text = "") => withOnlyRelay(serverList, text, installation.relay))].flat();
    const detail = `${profile.file}: ${profile.key} must list librarian-okf and nothing else`;
    return { edits, status: "fail", detail, planAgain: true };
  }

  function planUpdate(): Plan {
    const files = adapter.plan().files;
    const edits = files.flatMap(({ path, content, mode }) => planFile(path, () => content, mode));
    const login =
      `The worker follows your ${title} model settings and API keys. Logins (OAuth) are never copied: ` +
      `if you use one, ${adapter.login()}.`;
    const isNew = !existsSync(profile.file) || !(profile.folder in ownership.record.files);
    const change = { edits, claim: {}, advice: isNew ? login : undefined };
    if (edits.length === 0) return { ...change, status: "ok", detail: "reaches librarian-okf and nothing else" };
    if (!existsSync(profile.file)) return { ...change, status: "fail", detail: `${profile.file} does not exist` };
    const faults = files.flatMap(({ path, breaches, mode }) => [
      ...(breaches.length > 0 ? [`${path} breaks the isolation in ${breaches.join(", ")}`] : []),
      ...(planEdit(path, (text) => text, mode) ? [`other users can read ${path}`] : []),
    ]);
    if (faults.length > 0) return { ...change, status: "fail", detail: faults.join("; ") };
    return { ...change, status: "ok", detail: "is isolated, and takes up your new model settings at its next start" };
  }

  return {
    name: `${title} worker profile`,
    file: profile.folder,
    plan: () => planTakeover() ?? planUpdate(),
    removal() {
      if (servers().private.length === 0) return [];
      return adapter.plan().files.flatMap(({ path }) => planEdit(path, () => undefined) ?? []);
    },
  };
}
