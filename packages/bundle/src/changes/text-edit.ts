import { editBytes } from "@librarian/base/encoding";
import { readBytes, sameBytes } from "@librarian/base/files";
import { locate, statOf } from "../paths.ts";
import type { Edit } from "../types.ts";

/**
 * The edit that `rewrite` makes to a file's text, or undefined when it changes nothing. `null` stands for a file that
 * is absent. A symbolic link is left alone, and so is `Index.md` on a disk that ignores case.
 */
export function textEdit(
  root: string,
  path: string,
  rewrite: (text: string | null) => string | null,
): Edit | undefined {
  if (statOf(root + path)?.isFile() === false || locate(root, path) !== path) return undefined;
  const before = readBytes(root + path);
  let removed = false;
  const bytes = editBytes(before ?? new Uint8Array(), (text) => {
    const result = rewrite(before && text);
    removed = result === null;
    return result ?? "";
  });
  const after = removed ? null : bytes;
  return sameBytes(before, after) ? undefined : { path, before, after };
}
