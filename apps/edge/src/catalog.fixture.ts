import { join } from "node:path";
import { librarian, offlineEnv } from "../../../test/support/librarian.ts";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";

export function skill(name, description, body = "") {
  return `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}`;
}

/** A user with these local capabilities, as {"slug/path": content}. `run(...args)` is their `librarian` command. */
export function userWith(files) {
  const env = offlineEnv(scratch());
  const local = join(env.HOME, ".librarian/catalog/capabilities/local");
  const write = (more) => writeFiles(local, more);
  const run = (...args) => librarian(args, { env });
  write(files);
  return {
    env,
    write,
    run,
    async importFrom(folder) {
      await run("sources", "add", folder, "--id", "team");
      await run("sources", "sync", "--apply");
    },
  };
}
