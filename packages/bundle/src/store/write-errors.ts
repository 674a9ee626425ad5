import { codeOf, messageOf, UserError } from "@librarian/base/errors";

/** Turns a disk error into a message with its remedy. Any other error is returned as it is. */
export function explainWriteError(error: unknown, root: string): unknown {
  const code = codeOf(error) ?? "";
  const notWritten = (cause: string): UserError => new UserError(`Nothing was written: ${cause} (${messageOf(error)})`);
  if (/ENOSPC|EDQUOT|SQLITE_FULL/.test(code))
    return notWritten(`the disk that holds ${root} is full. Free some space.`);
  if (/EROFS|EACCES|EPERM|SQLITE_READONLY|SQLITE_CANTOPEN/.test(code)) {
    return notWritten(`${root} may not be written. Check its permissions, or choose another bundle.`);
  }
  if (/ENOTDIR|EEXIST|EISDIR/.test(code))
    return notWritten("a file stands where a folder is needed. Choose another path.");
  return error;
}
