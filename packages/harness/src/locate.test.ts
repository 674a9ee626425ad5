import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join, relative } from "node:path";
import { scratch } from "../../../test/support/scratch.ts";
import { BACKENDS, installedBackends, profileFolders } from "./backends.ts";

function homeWith(...programs) {
  const HOME = scratch(Object.fromEntries(programs.map((path) => [path, "#!/bin/sh\n"])));
  for (const path of programs) chmodSync(join(HOME, path), 0o755);
  return HOME;
}

/** The profile folders, relative to HOME. */
function folders(backend, settings, { files, env } = {}) {
  const HOME = scratch(files);
  const found = profileFolders(backend, { env: { HOME, ...env }, ...settings });
  return Object.fromEntries(Object.entries(found).map(([name, path]) => [name, relative(HOME, path)]));
}

test("finds a harness on PATH, in its installer's folder, or where a setting says", () => {
  const HOME = homeWith("bin/omp", ".bun/bin/omp", ".hermes/hermes-agent/venv/bin/hermes", "opt/my omp");
  const env = { HOME, PATH: join(HOME, "bin") };
  expect(installedBackends({ env })).toEqual(["hermes", "omp"]);
  expect(BACKENDS.omp.find({ env })).toBe(join(HOME, "bin/omp"));
  expect(BACKENDS.omp.find({ env: { HOME }, OMP_COMMAND: "" })).toBe(join(HOME, ".bun/bin/omp"));
  expect(BACKENDS.omp.find({ env, OMP_COMMAND: "~/opt/my omp" })).toBe(join(HOME, "opt/my omp"));
  expect(BACKENDS.omp.find({ env, OMP_COMMAND: "~/opt/missing" })).toBeUndefined();
});

test("a folder, a plain file and a relative PATH entry are no harness", () => {
  const HOME = scratch({ "bin/omp/x": "", "bin/hermes": "" });
  const PATH = `${join(HOME, "bin")}:${relative(process.cwd(), homeWith("omp"))}`;
  expect(installedBackends({ env: { HOME, PATH } })).toEqual([]);
});

test("Hermes's worker follows the profile that the user works in", () => {
  const files = { ".hermes/active_profile": "work\n", ".hermes/profiles/work/.env": "", "h/profiles/b/.env": "" };
  expect(folders("hermes", {}, { files })).toEqual({
    root: ".hermes",
    ordinary: ".hermes",
    active: ".hermes/profiles/work",
    worker: ".hermes/profiles/librarian",
  });
  expect(folders("hermes", { HERMES_HOME: "~/h/profiles/b/" }, { files })).toEqual({
    root: "h",
    ordinary: "h",
    active: "h/profiles/b",
    worker: "h/profiles/librarian",
  });
});

test.each(["gone", "librarian", "default"])("an active Hermes profile of %j means the default one", (name) => {
  const files = { ".hermes/active_profile": name, ".hermes/profiles/librarian/.env": "" };
  expect(folders("hermes", {}, { files }).active).toBe(".hermes");
});

test("OMP_PROFILE names the worker, unless the user works in that profile", () => {
  const [own, usual] = [".omp/profiles/work/agent", ".omp/profiles/librarian/agent"];
  const settings = { OMP_PROFILE: "work" };
  const asWorker = { active: ".omp/agent", worker: own };
  const asUsers = { active: own, worker: usual };
  const ours = { [`${own}/mcp.json`]: '{"mcpServers": {"librarian-okf": {}}}' };
  expect(folders("omp", settings)).toMatchObject(asWorker);
  expect(folders("omp", settings, { files: ours })).toMatchObject(asWorker);
  expect(folders("omp", settings, { files: { [`${own}/agent.db`]: "" } })).toMatchObject(asUsers);
  expect(folders("omp", settings, { env: { PI_PROFILE: "work" } })).toMatchObject(asUsers);
  expect(folders("omp", { OMP_PROFILE: "default" })).toMatchObject({ active: ".omp/agent", worker: usual });
});

test("OMP's default profile is never inside a named one", () => {
  expect(folders("omp", { OMP_AGENT_DIR: "~/.omp/profiles/librarian/agent" }).ordinary).toBe(".omp/agent");
  expect(folders("omp", { OMP_AGENT_DIR: "~/elsewhere" }).ordinary).toBe("elsewhere");
  expect(folders("omp", {}, { env: { PI_CONFIG_DIR: ".pi" } }).ordinary).toBe(".pi/agent");
});
