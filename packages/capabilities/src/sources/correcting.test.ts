import { expect, test } from "bun:test";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { eventually, minimalEnv, scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { changesSinceReview } from "../catalog/changes.ts";
import { capabilitiesFrom, capabilitiesWith, repository, skill, statuses } from "../catalog.fixture.ts";
import { installedSource, sourceAt } from "./address.ts";
import { sourceHealth } from "./health.ts";
import { acceptUpdate, waitingUpdate } from "./waiting.ts";

/** A catalog whose source is at this GitHub address, which Git is told to read from a local repository. */
function fromGitHub(address, repo, env = {}) {
  const redirect = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${repo.folder}.insteadOf`,
    GIT_CONFIG_VALUE_0: "https://github.com/acme/kit.git",
  };
  return capabilitiesWith({ "sources/acme-kit.json": sourceAt(address, scratch()) }, { env: { ...redirect, ...env } });
}

test.each([
  ["https://github.com/acme/kit/blob/main/skills/ui/SKILL.md#usage", "main", ["skills/ui"]],
  ["https://github.com/acme/kit/blob/main/SKILL.md?plain=1", "main", undefined],
  ["https://github.com/acme/kit?tab=readme-ov-file", undefined, undefined],
  ["github.com/acme/kit/tree/main/my%20skills/", "main", ["my skills"]],
  ["acme/kit/skills/ui", undefined, ["skills/ui"]],
  ["https://raw.githubusercontent.com/acme/kit/refs/heads/main/ui/SKILL.md", "main", ["ui"]],
])("the address %s is understood", (address, ref, roots) => {
  expect(sourceAt(address, scratch())).toEqual({ id: "acme-kit", type: "github", repository: "acme/kit", ref, roots });
});

test("a GitHub page that is no folder is refused", () => {
  expect(() => sourceAt("https://github.com/acme/kit/pull/3", scratch())).toThrow("not a folder or a file");
});

test("a branch with a slash is settled by the sync", async () => {
  const repo = repository({ "other/b/SKILL.md": skill("b") });
  repo.git(["checkout", "--quiet", "-b", "fix/typo"]);
  repo.commit({ "skills/a/SKILL.md": skill("a") });
  const capabilities = fromGitHub("https://github.com/acme/kit/tree/fix/typo/skills", repo);
  expect(statuses(await capabilities.sync({ apply: true }))).toEqual({ "kit-a": "new+" });
});

test("a public source is read although GITHUB_TOKEN has expired", async () => {
  const refusing = `#!/bin/sh
case "$* $GIT_CONFIG_VALUE_1" in *" fetch "*Authorization*) echo "fatal: Authentication failed" >&2; exit 128;; esac
exec ${Bun.which("git")} "$@"\n`;
  const bin = scratch({ git: refusing });
  chmodSync(join(bin, "git"), 0o755);
  const env = { GITHUB_TOKEN: "made-up", PATH: `${bin}:${minimalEnv().PATH}` };
  const capabilities = fromGitHub("acme/kit", repository({ "a/SKILL.md": skill("a") }), env);
  expect(statuses(await capabilities.sync())).toEqual({ "kit-a": "new" });
});

test("a short commit id is told that all its digits are needed", async () => {
  const repo = repository({ "a/SKILL.md": skill("a") });
  const capabilities = fromGitHub(`acme/kit/tree/${repo.git(["rev-parse", "--short", "HEAD"])}`, repo);
  expect((await capabilities.sync()).sources[0].errors[0]).toContain("Give all 40 digits");
});

test.each(["git", "folder"])(
  "links within a %s source are followed, but not to credentials, out of it or in a circle",
  async (type) => {
    const repo = repository({
      "a/SKILL.md": skill("a"),
      "common/style.md": "Style",
      "common/.env": "K=1",
      "common/db/mcp.json": "{}",
    });
    const outside = join(scratch({ "private.md": "Private" }), "private.md");
    const links = {
      refs: "../common",
      "one.md": "../common/style.md",
      env: "../common/.env",
      up: "..",
      out: outside,
      "raw.txt": "../common/db/mcp.json",
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(repo.folder, "a", name));
    repo.commit();
    const capabilities = capabilitiesWith({
      "sources/pack.json": { id: "pack", type, url: repo.folder, paths: [repo.folder] },
    });
    await capabilities.sync({ apply: true });
    const { files, provenance } = capabilities.catalog.get("pack-a");
    expect(files.map(({ path }) => path)).toEqual(["SKILL.md", "one.md", "refs/db/mcp.json", "refs/style.md"]);
    expect(provenance.skippedAssets.map(({ path }) => path).sort()).toEqual(["env", "out", "raw.txt", "up"]);
  },
);

test("a skill's license field wins over the repository's, and a Git LFS pointer is skipped and named", async () => {
  const { capabilities } = capabilitiesFrom({
    LICENSE: "Permission is hereby granted, free of charge, to any person",
    "a/SKILL.md": "---\nname: a\nlicense: Proprietary\n---\nA.",
    "a/data.csv": `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 12345\n`,
    "b/SKILL.md": skill("b"),
  });
  const report = await capabilities.sync({ apply: true });
  expect(report.sources[0].items[0].skipped).toEqual([{ path: "data.csv", reason: "git-lfs" }]);
  expect(capabilities.catalog.all({ fresh: true }).map(({ provenance }) => provenance.license.spdxId)).toEqual([
    "Proprietary",
    "MIT",
  ]);
});

test("an edited installed skill is followed without a sync, and another folder's edit shows as waiting", async () => {
  const HOME = scratch({ ".claude/skills/a/SKILL.md": skill("a"), "team/b/SKILL.md": skill("b") });
  const team = { id: "team", type: "folder", paths: ["~/team"] };
  const sources = { "sources/installed.json": await installedSource(HOME, {}), "sources/team.json": team };
  const capabilities = capabilitiesWith(sources, { env: { HOME } });
  await capabilities.folders.follow();
  expect(capabilities.ids()).toEqual([]);
  await capabilities.sync({ apply: true });
  writeFiles(HOME, { ".claude/skills/a/SKILL.md": skill("a", "Edited."), "team/b/SKILL.md": skill("b", "Edited.") });
  await eventually(async () => {
    await capabilities.folders.follow();
    return sourceHealth(capabilities.options, [])[1].status === "pending";
  });
  expect(capabilities.catalog.all({ fresh: true }).map(({ description }) => description)).toEqual([
    "Edited.",
    "All about b.",
  ]);
}, 60_000);

test("a waiting update and a change since review show their files and texts, with mcp.json masked", async () => {
  const { capabilities, repo } = capabilitiesFrom({ "a/SKILL.md": "Old.", "a/same.md": "Same." });
  await capabilities.sync({ apply: true });
  capabilities.review("pack-a");
  // As after a review by a version that kept no copy.
  rmSync(join(capabilities.catalog.get("pack-a").folder, ".reviewed"), { recursive: true });
  repo.commit({ "a/SKILL.md": "New.", "a/mcp.json": '{"url": "env:U", "headers": {"key": "made-up"}}' });
  const update = await waitingUpdate(capabilities.options, "pack", "pack-a");
  const waiting = update.changes;
  expect(waiting).toMatchObject([
    { path: "SKILL.md", before: "Old.", after: "New." },
    { path: "mcp.json", before: null },
  ]);
  expect(waiting[1].after).not.toContain("made-up");
  await expect(acceptUpdate(capabilities.options, { ...update, hash: "older" })).rejects.toThrow("changed again");
  await acceptUpdate(capabilities.options, update);
  expect(changesSinceReview(capabilities.catalog.get("pack-a"))).toEqual(
    waiting.map((change) => ({ ...change, path: `upstream/${change.path}` })),
  );
});
