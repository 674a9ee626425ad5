import { expect, test } from "bun:test";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { findGateway } from "./gateway.ts";

/** A HOME of executable files, in whose text `~` is that HOME. */
function install(files) {
  const HOME = scratch();
  for (const [path, text] of Object.entries(files)) {
    writeFiles(HOME, { [path]: text.replaceAll("~", HOME) });
    chmodSync(join(HOME, path), 0o755);
  }
  return HOME;
}

async function gateway(HOME, settings = {}) {
  const env = { HOME, PATH: `${HOME}/bin` };
  const { command, args } = await findGateway({ env, ...settings }, new AbortController().signal);
  return [command.replace(HOME, "~"), args[0]];
}

const virtualenv = (folder) => ({
  [`${folder}/pyvenv.cfg`]: "",
  [`${folder}/bin/python`]: "",
  [`${folder}/bin/hermes`]: `#!~/${folder}/bin/python\n`,
});
const reporting = (folder) => `#!/bin/sh\n[ "$1" = --version ] || exit 2\necho "Install directory: ${folder}"\n`;

test("a link into a virtualenv, as pipx and uv make", async () => {
  const HOME = install({ ...virtualenv("tools/h"), "bin/other": "" });
  symlinkSync(join(HOME, "tools/h/bin/hermes"), join(HOME, "bin/hermes"));
  expect(await gateway(HOME)).toEqual(["~/tools/h/bin/python", "-c"]);
});

test("the older installer's wrapper", async () => {
  const wrapper = '#!/bin/sh\nunset PYTHONPATH\nexec "~/my hermes/venv/bin/hermes" "$@"\n';
  const HOME = install({ ...virtualenv("my hermes/venv"), "bin/hermes": wrapper });
  expect(await gateway(HOME)).toEqual(["~/my hermes/venv/bin/python", "-c"]);
});

test("a managed install is asked for its command, though a virtualenv is at hand", async () => {
  const launcher = `#!/bin/sh
[ "$*" = "--print-runtime-command --module tui_gateway.entry" ] || exit 2
echo "[notice] An update is ready"
echo '["~/runtime/python", "-I", "-c", "bootstrap"]'`;
  const HOME = install({ ...virtualenv("."), "bin/hermes": launcher });
  expect(await gateway(HOME)).toEqual(["~/runtime/python", "-I"]);
});

test.each([
  ["a checkout", "~/src", { ...virtualenv("src/venv"), ...virtualenv("src/.venv") }, "~/src/venv/bin/python"],
  ["a checkout with only .venv", "~/src", virtualenv("src/.venv"), "~/src/.venv/bin/python"],
  ["a version manager's shim", "~/py/lib/python3.12/site-packages", { "py/bin/python3": "" }, "~/py/bin/python3"],
])("%s, from what `hermes --version` reports", async (_, folder, files, python) => {
  expect(await gateway(install({ ...files, "bin/hermes": reporting(folder) }))).toEqual([python, "-c"]);
});

test("an install with no virtualenv, from its first line", async () => {
  const HOME = install({ "py/python3": "#!/bin/sh\nexit 2\n", "bin/hermes": "#!~/py/python3\n" });
  expect(await gateway(HOME)).toEqual(["~/py/python3", "-c"]);
});

test("HERMES_PYTHON wins, and is the remedy when nothing else tells", async () => {
  const HOME = install({ "bin/hermes": "#!/bin/sh\necho Some other program\n", "py/python": "" });
  expect(await gateway(HOME, { HERMES_PYTHON: "~/py/python" })).toEqual(["~/py/python", "-c"]);
  await expect(gateway(HOME)).rejects.toThrow("Set HERMES_PYTHON");
  await expect(gateway(HOME, { HERMES_PYTHON: "~/typo" })).rejects.toThrow("not a program");
});
