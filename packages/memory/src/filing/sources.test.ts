import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { CombinedNotes } from "@librarian/bundle/team";
import { scratch } from "../../../../test/support/scratch.ts";
import { open } from "../../../bundle/src/bundle.fixture.ts";
import { checkoutAt } from "../project.ts";
import { citeSource } from "./sources.ts";

function sourceEntry(kb, source, folders) {
  const checkout = folders.cwd && checkoutAt(folders.cwd, folders.home);
  return citeSource(new CombinedNotes(kb, { checkout }), source, folders).entry;
}

const home = scratch({
  ".secrets/pin": "1234",
  "pin.txt": "1234",
  "app-old/pin.txt": "1234",
  "app/.git/config": "",
  "app/.env": "PIN=1234",
  "app/README.md": "Read me",
  "app/src/retry.ts": "3",
});
symlinkSync(`${home}/pin.txt`, `${home}/app/out.txt`);
symlinkSync(`${home}/app/.env`, `${home}/app/settings.txt`);
symlinkSync(`${home}/app/README.md`, `${home}/in.txt`);
const inProject = { cwd: `${home}/app/src`, home };

test.each(["retry.ts", "../README.md", "~/app/README.md", `file://${home}/app/src/retry.ts`])(
  "an agent may cite %s, which is in its project",
  async (source) => {
    await using kb = open();
    expect(sourceEntry(kb, source, inProject).content_hash).toStartWith("sha256:");
  },
);

test.each([
  ["retry.ts#L10", "repo:/src/retry.ts#L10"],
  ["src/retry.ts:10", "repo:/src/retry.ts:10"],
  ["repo:/README.md", "repo:/README.md"],
  [`${home}/app/README.md`, "repo:/README.md"],
])("%s is stored relative to its repository", async (source, resource) => {
  await using kb = open();
  expect(sourceEntry(kb, source, inProject)).toEqual({ resource, project: "app", content_hash: expect.any(String) });
});

test("a file outside the project, a link across its edge and a credential file all look like a missing file", async () => {
  await using kb = open();
  const outside = ["~/.secrets/pin", "../../pin.txt", `file://${home}/pin.txt`, "~/app-old/pin.txt"];
  for (const source of [
    "missing.ts",
    ...outside,
    "repo:/../pin.txt",
    "repo:/out.txt",
    "repo:/.env",
    "../out.txt",
    "~/in.txt",
    "../.env",
    "../settings.txt",
  ]) {
    expect(sourceEntry(kb, source, inProject)).toEqual({ resource: source });
  }
});

test.each([undefined, home, "/"])("a client that works in %s has no project, and so no file to cite", async (cwd) => {
  await using kb = open();
  expect(sourceEntry(kb, "~/pin.txt", { cwd, home })).toEqual({ resource: "~/pin.txt" });
});

test("a person may cite any file but one that holds credentials", async () => {
  await using kb = open();
  const entryOf = (source) => sourceEntry(kb, source, { ...inProject, anywhere: true });
  expect(entryOf("~/pin.txt").content_hash).toStartWith("sha256:");
  expect(entryOf("~/.secrets/pin")).toEqual({ resource: "~/.secrets/pin" });
});
