import { existsSync } from "node:fs";
import { type Profile, planEdit, profileSlot, readText, serversIn } from "@librarian/clients/edit";
import { type Backend, workerLogin, workerProfileFiles } from "@librarian/harness";
import { harnessOptions, TITLES } from "../harnesses.ts";
import type { Installation, Part } from "../types.ts";

/** The isolated profile that a harness's workers run in. */
export function workerPart(installation: Installation, backend: Backend, profile: Profile): Part {
  const options = harnessOptions(installation, backend);
  return {
    name: `${TITLES[backend]} worker profile`,
    file: profile.folder,

    plan() {
      const files = workerProfileFiles(options);
      const edits = files.flatMap(({ path, content, mode }) => planEdit(path, () => content, mode) ?? []);
      if (edits.length === 0) return { edits, status: "ok", detail: "reaches librarian-okf and nothing else" };
      if (!existsSync(profile.file)) {
        const advice =
          `The worker follows your ${TITLES[backend]} model settings and API keys. Logins (OAuth) are never copied: ` +
          `if you use one, ${workerLogin(options)}.`;
        return { edits, status: "fail", detail: `${profile.file} does not exist`, advice };
      }
      const faults = [
        ...files
          .filter((file) => file.breaches.length > 0)
          .map((file) => `${file.path}: ${file.breaches.join(", ")} is not as a worker needs it`),
        ...files
          .filter(({ path, mode }) => planEdit(path, (text) => text, mode))
          .map(({ path }) => `other users can read ${path}`),
      ];
      if (faults.length > 0) return { edits, status: "fail", detail: faults.join("; ") };
      return { edits, status: "ok", detail: "is isolated, and takes up your new model settings at its next start" };
    },

    removal() {
      const isWorker = serversIn(profileSlot(profile), readText(profile.file) ?? "").private.length > 0;
      if (!isWorker) return [];
      return workerProfileFiles(options).flatMap(({ path }) => planEdit(path, () => undefined) ?? []);
    },
  };
}
