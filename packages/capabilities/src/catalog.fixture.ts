import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { minimalEnv, scratch, writeFiles } from "../../../test/support/scratch.ts";
import { Capabilities } from "./capabilities.ts";
import { attest, hashOnDisk } from "./catalog/review.ts";
import { syncSources } from "./sources/syncing/sync.ts";

export function skill(name, description = `All about ${name}.`, body = `# ${name}\n\nHow to do ${name}.\n`) {
  return `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}`;
}

/** A Git repository with `files` in one commit. `commit(more)` writes and commits all that has changed. */
export function repository(files, folder = join(scratch(), "pack")) {
  const env = minimalEnv();
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (args, input) =>
    execFileSync("git", [...identity, ...args], { cwd: folder, env, input })
      .toString()
      .trim();
  const commit = (more = {}) => {
    writeFiles(folder, more);
    git(["add", "--all", "--force"]);
    git(["commit", "--quiet", "--allow-empty", "--message", "Change"]);
  };
  writeFiles(folder, files);
  git(["init", "--quiet", "--template=", "--initial-branch=main"]);
  commit();
  return { folder, git, commit };
}

/** A capabilities over a scratch catalog that holds `files`. An object stands for its JSON. */
export function capabilitiesWith(files = {}, { env = {}, ...more } = {}) {
  const options = { root: scratch(), home: scratch(), env: minimalEnv(env), ...more };
  const capabilities = new Capabilities(options);
  const asText = (content) =>
    typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content);
  const write = (added) => {
    writeFiles(
      options.root,
      Object.fromEntries(Object.entries(added).map(([path, content]) => [path, asText(content)])),
    );
    capabilities.catalog.all({ fresh: true });
  };
  write(files);
  return Object.assign(capabilities, {
    root: options.root,
    write,
    sync: (request) => syncSources(options, request),
    review: (id) => attest(capabilities.catalog.get(id), "Tester", hashOnDisk(capabilities.catalog.get(id))),
    ids: () => capabilities.catalog.all({ fresh: true }).map(({ id }) => id),
    [Symbol.asyncDispose]: () => capabilities.close(),
  });
}

/** A capabilities whose source `pack` is a new repository of `files`. */
export function capabilitiesFrom(files, source = {}, options = {}) {
  const repo = repository(files);
  return {
    repo,
    capabilities: capabilitiesWith(
      { "sources/pack.json": { id: "pack", type: "git", url: repo.folder, ...source } },
      options,
    ),
  };
}

/** A report as {id: status}, with "+" after what was applied. */
export function statuses(report) {
  return Object.fromEntries(
    report.sources.flatMap(({ items }) => items.map(({ id, status, applied }) => [id, status + (applied ? "+" : "")])),
  );
}
