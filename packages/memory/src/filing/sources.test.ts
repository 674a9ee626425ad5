import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { scratch } from "../../../../test/support/scratch.ts";
import { open } from "../../../bundle/src/bundle.fixture.ts";
import { citeSource } from "./sources.ts";

const sourceEntry = (...args) => citeSource(...args).entry;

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

test("a file outside the project, a link across its edge and a credential file all look like a missing file", async () => {
  await using kb = open();
  const outside = ["~/.secrets/pin", "../../pin.txt", `file://${home}/pin.txt`, "~/app-old/pin.txt"];
  for (const source of ["missing.ts", ...outside, "../out.txt", "~/in.txt", "../.env", "../settings.txt"]) {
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
