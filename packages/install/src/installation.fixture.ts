import { chmodSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "@librarian/clients/edit";
import { loadAllBackends } from "@librarian/harness";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";
import { checkInstallation } from "./index.ts";
import { storedSettings } from "./settings-file.ts";

const createAdapter = await loadAllBackends();

/** A scratch home folder that holds `files`. Its harnesses are empty programs: integrate and doctor never start one. */
export function scratchUser(files = {}, harnesses = ["hermes", "omp"]) {
  const home = scratch(files);
  for (const harness of harnesses) {
    writeFiles(home, { [`bin/${harness}`]: "" });
    chmodSync(join(home, "bin", harness), 0o755);
  }
  const at = (path) => join(home, path);
  const user = {
    home,
    at,
    shell: { HOME: home, PATH: at("bin") },
    text: (path) => readFileSync(at(path), "utf8"),
    config: (path) =>
      parseConfig(user.text(path), path.endsWith("yaml") ? "yaml" : path.endsWith("toml") ? "toml" : "json"),
    write: (changed) => writeFiles(home, changed),
    change(path, from, to) {
      const text = user.text(path);
      if (text.replace(from, to) === text) throw new Error(`${path} does not hold ${from}`);
      user.write({ [path]: text.replace(from, to) });
    },
    /** The checks that are not ok. */
    findings: () => checkInstallation(user.installation).filter((check) => check.status !== "ok"),

    get installation() {
      const env = { ...storedSettings(at(".librarian")), ...user.shell };
      return {
        home: at(".librarian"),
        host: { ...env, env },
        shell: user.shell,
        platform: "linux",
        systemRoot: at("system"),
        launcher: "/opt/it's librarian/scripts/librarian",
        server: { command: process.execPath, args: ["--no-env-file", "/opt/l/dist/librarian.js", "mcp"] },
        relay: { command: process.execPath, args: ["--no-env-file", "/opt/l/dist/okf-relay.js"] },
        createAdapter,
        isolatedProfiles: ["quiet"],
      };
    },

    /** Every file and folder with its mode and bytes, but for those under `except`. */
    state(except = /^$/) {
      const paths = readdirSync(home, { recursive: true }).filter((path) => !except.test(path));
      return Object.fromEntries(
        paths.sort().map((path) => {
          const stats = lstatSync(at(path));
          return [path, [stats.mode, stats.isFile() && readFileSync(at(path), "latin1")]];
        }),
      );
    },
  };
  return user;
}
