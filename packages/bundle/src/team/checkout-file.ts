import { realpathSync } from "node:fs";
import { isCredentialFile } from "@librarian/base/secrets/credential-files";

/**
 * The real path of the file or folder that `path` names in a checkout. Undefined when there is none, or when it lies
 * outside the checkout or in `.git`, or holds credentials.
 */
export function fileInCheckout(root: string, path: string): string | undefined {
  if (path.split("/").includes("..") || isCredentialFile(path)) return undefined;
  try {
    const real = realpathSync.native(root + path);
    if (!`${real}/`.startsWith(`${root}/`)) return undefined;
    const inside = real.slice(root.length);
    return isCredentialFile(inside) || /\/\.git(?:\/|$)/i.test(inside) ? undefined : real;
  } catch {
    return undefined;
  }
}
