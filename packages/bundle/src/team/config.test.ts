import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { scratch } from "../../../../test/support/scratch.ts";
import { readConfig } from "./config.ts";
import { checkoutOf } from "./team.fixture.ts";
import { Team } from "./team.ts";

const read = (text) => readConfig(scratch({ "librarian.toml": text }));

test("a file as Windows saves it, with paths as people type them, reads as a clean one", () => {
  const text = '\ufeffversion = 1\r\nbundle = "./memory/"\r\ndocs = "docs//adr/"\r\n';
  for (const bytes of [text, Buffer.from(text, "utf16le")]) {
    expect(read(bytes)).toEqual({ bundle: "memory", docs: ["docs/adr"] });
  }
});

test.each([
  ['bundle = "../notes"', "outside the repository"],
  ['bundle = "/etc"', "outside the repository"],
  ['bundle = "~/notes"', "outside the repository"],
  ['bundle = "."', "whole repository"],
  ['bundle = ".git/hooks"', "hidden folder"],
  ["bundle = memory", "not valid TOML"],
  ['bundel = "memory"', '"bundel" is not a key'],
  ['docs = ["docs/../../*.md"]\nbundle = "m"', "outside the repository"],
  ['docs = ["{docs,../x}/*.md"]\nbundle = "m"', "between braces"],
  ['docs = [1]\nbundle = "m"', "must be a list"],
])("%s is refused, with its line", (line, cause) => {
  expect(() => read(`version = 1\n${line}\n`)).toThrow(new RegExp(`^librarian.toml:2: .*${cause}`));
});

test("a later version, and a link in place of the file or the folder, are refused", () => {
  expect(() => read('version = 2\nbundle = "m"\nnew = 1')).toThrow("later Librarian");
  const [{ root }, other] = [checkoutOf(), scratch()];
  symlinkSync(other, `${root}/memory`);
  expect(() => readConfig(root)).toThrow("symbolic link");
  symlinkSync(`${root}/librarian.toml`, `${other}/librarian.toml`);
  expect(() => readConfig(other)).toThrow("plain file");
});

test("only the folders that a glob can match are entered", () => {
  const docs = ["README.md", "pkg/*/docs/*.md", "docs/**/*.md", "!docs/drafts"];
  const team = new Team(checkoutOf(), { bundle: "team/notes", docs });
  const folders = ["/src", "/pkg", "/pkg/a", "/pkg/a/src", "/docs/x", "/docs/drafts", "/team", "/team/other"];
  expect(folders.filter((path) => team.covers(path, true))).toEqual(["/pkg", "/pkg/a", "/docs/x", "/team"]);
  const files = ["/README.md", "/pkg/a/README.md", "/pkg/a/docs/b.md", "/docs/a.ts", "/docs/drafts/a.md"];
  expect(files.filter((path) => team.covers(path))).toEqual(["/README.md", "/pkg/a/docs/b.md"]);
});
