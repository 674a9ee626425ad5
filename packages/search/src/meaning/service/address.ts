import { lstatSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readPrivately } from "@librarian/base/private-files";
import { INDEX_VERSION } from "../../tables.ts";

/** Changes when the requests or the replies do. */
const PROTOCOL = 1;
/** Programs that could not understand one another each get a service of their own. */
const NAME = `service-${PROTOCOL}.${INDEX_VERSION}-${Bun.version}`;

/**
 * The files of a model's service, in the model's folder. The service holds `lock` while it runs, and `address` names its
 * socket. The socket itself is in a temporary folder, because its path is limited to about 100 bytes.
 */
export function serviceFiles(modelFolder: string): { lock: string; address: string } {
  return { lock: join(modelFolder, `${NAME}.lock`), address: join(modelFolder, `${NAME}.address`) };
}

/**
 * The socket on which a model's service last listened. Another account can reuse the name of a temporary folder that has
 * gone, so the folder must still be this user's alone.
 */
export function socketOf(modelFolder: string): string | undefined {
  const socket = readPrivately(serviceFiles(modelFolder).address)?.toString();
  if (!socket) return undefined;
  const folder = lstatSync(dirname(socket), { throwIfNoEntry: false });
  const isPrivate = folder?.isDirectory() && folder.uid === process.getuid?.() && (folder.mode & 0o077) === 0;
  return isPrivate && lstatSync(socket, { throwIfNoEntry: false })?.isSocket() ? socket : undefined;
}

/** Ends a model's services within a second: a service stops when its address is gone. */
export function stopServices(modelFolder: string): void {
  for (const name of readdirSync(modelFolder)) {
    if (name.endsWith(".address")) rmSync(join(modelFolder, name), { force: true });
  }
}
