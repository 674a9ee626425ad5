import { beforeAll, describe, expect, test } from "bun:test";
import { appendFileSync, existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { everyFile, run } from "../test/support/command.ts";
import { scratch, writeFiles } from "../test/support/scratch.ts";
import { git, newUser, scratchRepository } from "./repository.fixture.ts";

let [origin, clone, env] = [];
const script = (name, ...args) => run([join(clone, name), ...args], { env });
const text = (path) => readFileSync(join(clone, path), "utf8");

async function failures() {
  const { code, stdout } = await script("doctor.sh", "--json");
  const names = JSON.parse(stdout).checks.flatMap((check) => (check.status === "fail" ? [check.name] : []));
  expect(code).toBe(names.length > 0 ? 1 : 0);
  return names;
}

function commit(repository, files) {
  writeFiles(repository, files);
  git(repository, "add", ...Object.keys(files));
  git(repository, "commit", "--quiet", "--message=Change");
}

beforeAll(async () => {
  [origin, clone, env] = [scratchRepository(), join(scratch(), "my clone"), newUser()];
  git(origin, "clone", "--quiet", ".", clone);
  writeFiles(env.HOME, { ".gitconfig": "[user]\nname = Test\nemail = test@example.test\n" });
  expect(await run(["bun", "run", "setup", "--yes", "--client", "codex"], { env, cwd: clone })).toMatchObject({
    code: 0,
  });
});

test("the command that setup adds needs no Bun on the PATH", async () => {
  const short = { ...env, HOME: scratch(), LIBRARIAN_HOME: join(env.HOME, ".librarian"), PATH: "/usr/bin:/bin" };
  const { code, stderr } = await run([join(env.HOME, ".local/bin/librarian"), "status"], { env: short });
  expect([code, stderr]).toEqual([0, ""]);
});

test("after `bun upgrade`, doctor warns and the next command builds again", async () => {
  await script("scripts/librarian", "--version");
  writeFileSync(join(clone, "dist/bun-version"), "1.4.0\n");
  utimesSync(join(clone, "dist/bun-version"), 0, 0);
  expect((await script("scripts/librarian", "doctor")).stdout).toContain("another version of Bun");
  expect((await script("scripts/librarian", "--version")).stderr).toContain("building");
  expect((await script("scripts/librarian", "--version")).stderr).toBe("");
});

describe("doctor names a broken build without mending it, and integrate mends it", () => {
  test.each([
    ["no build", () => rmSync(join(clone, "dist"), { recursive: true }), ["Build", "Public server", "Private server"]],
    ["no relay", () => rmSync(join(clone, "dist/okf-relay.js")), ["Build", "Private server"]],
    ["a damaged server", () => writeFileSync(join(clone, "dist/librarian.js"), "}"), ["Build", "Public server"]],
  ])("%s", async (_name, damage, named) => {
    damage();
    const built = () => existsSync(join(clone, "dist")) && everyFile(join(clone, "dist"));
    const before = built();
    expect(await failures()).toEqual(named);
    expect(built()).toEqual(before);
    expect(await script("integrate.sh")).toMatchObject({ code: 0 });
    expect(await failures()).toEqual([]);
  });
});

describe("update.sh", () => {
  test("rebases, keeps uncommitted work, builds and integrates", async () => {
    const manifest = JSON.parse(text("package.json"));
    commit(origin, { "package.json": JSON.stringify({ ...manifest, version: "9.9.9" }), "notes.txt": "one\n" });
    commit(clone, { "mine.txt": "committed\n" });
    appendFileSync(join(clone, "LICENSE"), "uncommitted\n");
    writeFiles(env.HOME, { ".codex/config.toml": "" });

    expect(await script("update.sh")).toMatchObject({ code: 0, stdout: expect.stringContaining("9.9.9 is ready") });
    expect(git(clone, "rev-parse", "HEAD~1")).toBe(git(origin, "rev-parse", "HEAD"));
    expect(text("LICENSE")).toEndWith("uncommitted\n");
    expect(await failures()).toEqual([]);
  });

  const stopsAt = (step, cause) => ({
    code: 1,
    stderr: expect.stringMatching(`Stopped at step ${step} of 4.*${cause}`),
  });

  test("undoes a rebase that conflicts", async () => {
    commit(origin, { "notes.txt": "theirs\n" });
    commit(clone, { "notes.txt": "mine\n" });
    const head = git(clone, "rev-parse", "HEAD");
    expect(await script("update.sh")).toMatchObject(stopsAt(1, "your commits conflict"));
    expect([git(clone, "rev-parse", "HEAD"), git(clone, "status", "--short")]).toEqual([head, "M LICENSE"]);
    git(clone, "reset", "--hard", "HEAD~1");
  });

  test("stops when uncommitted work no longer applies", async () => {
    writeFiles(clone, { "notes.txt": "uncommitted\n" });
    expect(await script("update.sh")).toMatchObject(stopsAt(1, "uncommitted changes conflict"));
    expect(git(clone, "stash", "show", "--patch")).toContain("+uncommitted");
    git(clone, "reset", "--hard");
  });

  test("keeps the last build when the new one fails", async () => {
    const before = everyFile(join(clone, "dist"));
    commit(origin, { "apps/cli/src/main.ts": "}" });
    expect(await script("update.sh")).toMatchObject(stopsAt(3, "last build"));
    expect(everyFile(join(clone, "dist"))).toEqual(before);
  });

  test("refuses a lockfile that does not match", async () => {
    commit(origin, { "packages/new/package.json": '{"name": "@librarian/new"}' });
    expect(await script("update.sh")).toMatchObject(stopsAt(2, ""));
  });
});
