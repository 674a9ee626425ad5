// A process of another account, on the same machine, against a default install in a world-readable HOME.
import { describe, expect, test } from "bun:test";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startWeb } from "../apps/web/src/service.fixture.ts";
import { run } from "./support/command.ts";
import { omp } from "./support/harnesses.ts";
import { connect, librarian } from "./support/librarian.ts";
import { startModel } from "./support/model.ts";
import { releasedHome } from "./support/released-home.ts";
import { scratch } from "./support/scratch.ts";
import { workerEnv } from "./support/workers.ts";

const canBeNobody = process.getuid() === 0 && Boolean(Bun.which("setpriv") && Bun.which("curl"));
const NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const asNobody = (...command) => run([...NOBODY, ...command], { env: { PATH: process.env.PATH }, cwd: "/" });
const curl = (...args) => asNobody("curl", "-q", "-s", "-m", "20", ...args);

/** The files and sockets under a folder that `nobody` may read or write. Each is tried by name, listable or not. */
async function reachableIn(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() || entry.isSocket())
    .map((entry) => join(entry.parentPath, entry.name));
  expect(paths).not.toEqual([]);
  const script = 'for path; do if [ -r "$path" ] || [ -w "$path" ]; then echo "$path"; fi; done';
  const { code, stdout } = await asNobody("sh", "-c", script, "sh", ...paths);
  expect(code).toBe(0);
  return stdout.split("\n").filter(Boolean);
}

describe.if(canBeNobody)("another account", () => {
  test("could read a home of 0.1.0, and cannot once it has been used", async () => {
    const { env, home } = releasedHome();
    for (const folder of [home, `${home}/.librarian`]) chmodSync(folder, 0o755);
    expect(await reachableIn(`${home}/.librarian`)).not.toEqual([]);
    await librarian(["status"], { env });
    expect(await reachableIn(`${home}/.librarian`)).toEqual([]);
  });

  test.if(canBeNobody && omp.available())("reaches no file, route or worker of a default install", async () => {
    const asked = Promise.withResolvers();
    const answer = Promise.withResolvers();
    using model = startModel(() => {
      asked.resolve();
      return answer.promise;
    });
    const { BUNDLE_ROOT: _default, ...env } = workerEnv(omp, model, scratch());
    const home = join(env.HOME, ".librarian");
    for (const folder of [env.HOME, env.TMPDIR]) chmodSync(folder, 0o755);
    writeFileSync(`${env.TMPDIR}/control`, "", { mode: 0o644 });
    await librarian(["add", "The buoy is red."], { env: { ...env, LIBRARIAN_AGENT_BACKEND: "none" } });
    expect(await reachableIn(home)).toEqual([]);

    await using web = await startWeb(env, { token: null });
    await using mcp = await connect({ env });
    const reply = mcp.call("memory_query", { question: "What colour is the buoy?" });
    await asked.promise;
    const temporary = readdirSync(env.TMPDIR, { recursive: true }).map((path) => join(env.TMPDIR, path));
    expect(temporary.some((path) => statSync(path).isSocket())).toBe(true);
    expect(await reachableIn(env.TMPDIR)).toEqual([`${env.TMPDIR}/control`]);
    answer.resolve("Red.");
    await reply;
    expect(await reachableIn(home)).toEqual([]);
    expect(await reachableIn(join(env.HOME, ".omp/profiles/librarian"))).toEqual([]);

    const status = async (method, path) =>
      (await curl("-X", method, "-o", "/dev/null", "-w", "%{http_code}", web.url + path)).stdout;
    expect(await status("GET", "/health")).toBe("200");
    for (const path of ["/api/bundle/export", "/api/tree", "/api/config", "/api/traces", "/mcp", "/sse"]) {
      expect([path, await status("GET", path)]).toEqual([path, "401"]);
    }
    for (const path of ["/api/chat", "/mcp", "/messages"]) {
      expect([path, await status("POST", path)]).toEqual([path, "401"]);
    }
    expect(readFileSync(`${home}/.env`, "utf8")).toMatch(/^AUTH_TOKEN=.{43}\nMCP_TOKEN=.{43}$/m);
  });
});
