import { Notice, Snippet, useSession } from "../kit/index.ts";

/** Whether a path is an `index.md` or a `log.md`. These can be read like a concept, but take none of its actions. */
export function isReserved(path: string): boolean {
  return /\/(?:index|log)\.md$/.test(path);
}

/** Says why such a file has no editor here, and where it is. */
export function ReservedNotice({ path }: { path: string }) {
  const { bundleRoot } = useSession();
  return (
    <>
      <Notice>Librarian keeps this file’s entries up to date. To change the rest, open it in your own editor.</Notice>
      <Snippet text={bundleRoot + path} />
    </>
  );
}
