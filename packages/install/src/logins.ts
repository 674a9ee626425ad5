import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { BACKENDS, type Backend, hasProfile, isAutomatic } from "@librarian/harness/backends";
import { adapterOf, chosenBackend, installedHarnesses } from "./harnesses.ts";
import type { Installation } from "./types.ts";

type LoginWarning = Check & { remedy: string };

/** A warning for each harness in use whose workers would have no login or no readable settings. Reads only files. */
export function loginChecks(installation: Installation): LoginWarning[] {
  return installedHarnesses(installation)
    .filter((backend) => isAutomatic(backend) || backend === chosenBackend(installation))
    .flatMap((backend) => loginCheck(installation, backend) ?? []);
}

function loginCheck(installation: Installation, backend: Backend): LoginWarning | undefined {
  const name = `${BACKENDS[backend].title} worker login`;
  const adapter = adapterOf(installation, backend);
  try {
    const detail = adapter.missingLogin?.();
    return detail ? { name, status: "warn", detail, remedy: `To log in, ${adapter.login()}.` } : undefined;
  } catch (error) {
    // A worker profile has a check of its own, which says the same.
    if (hasProfile(backend)) return undefined;
    return { name, status: "warn", detail: messageOf(error), remedy: "Correct that, then run `librarian doctor`." };
  }
}
