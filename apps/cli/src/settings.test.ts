import { expect, test } from "bun:test";
import { scratch } from "../../../test/support/scratch.ts";
import { readSettings } from "./settings.ts";

const FILE =
  "# Mine\nexport BUNDLE_ROOT='my café'\nLIBRARIAN_WAIT = 90s # slow\nGIT_AUTOCOMMIT=TRUE\nAUTH_TOKEN=\"t\"\nPORT=\n";
const read = (file, env = {}) =>
  readSettings({ HOME: "/home/a", LIBRARIAN_HOME: scratch({ ".env": file }), ...env }, "/project");

test.each([
  ["as it is", FILE],
  ["with CRLF and a BOM", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`],
  ["with CR", FILE.replaceAll("\n", "\r")],
  ["as UTF-16", Buffer.from(`\uFEFF${FILE}`, "utf16le")],
  ["as Latin-1", Buffer.from(FILE, "latin1")],
])("the file is read alike %s", (_how, file) => {
  const settings = read(file);
  expect(settings).toMatchObject({
    LIBRARIAN_WAIT: 90_000,
    GIT_AUTOCOMMIT: true,
    AUTH_TOKEN: "t",
    PORT: 3800,
    problems: [],
  });
  expect(settings.BUNDLE_ROOT).toBe(`${settings.LIBRARIAN_HOME}/my café`);
  expect(settings.env.AUTH_TOKEN).toBeUndefined();
});

test("the environment wins, and its paths start at the working folder", () => {
  expect(read(FILE, { BUNDLE_ROOT: "notes", LIBRARIAN_CATALOG: "~/skills", LIBRARIAN_WAIT: "" })).toMatchObject({
    BUNDLE_ROOT: "/project/notes",
    LIBRARIAN_CATALOG: "/home/a/skills",
    LIBRARIAN_WAIT: 90_000,
  });
});

test("a bad setting is named with its remedy, never with its value", () => {
  const { problems, file } = read("LIBRARIAN_WAIT=secret25\nQUERY_CACHE=secret", { LIBRARIAN_AGENT_BACKEND: "secret" });
  expect(problems.map(({ message }) => message)).toEqual([
    "LIBRARIAN_AGENT_BACKEND must be hermes, omp, claude-code, codex or none. Correct it in the environment.",
    `LIBRARIAN_WAIT must be a duration with its unit, such as 25s. Correct it in ${file}.`,
    `QUERY_CACHE must be true or false. Correct it in ${file}.`,
  ]);
});

test.each([
  ["BUNDLE_ROOT=/C#/notes", "/C#/notes"],
  ["BUNDLE_ROOT=/C##/notes # mine#1", "/C##/notes"],
  ['BUNDLE_ROOT="/C# notes" # mine', "/C# notes"],
  ["BUNDLE_ROOT=/a\n#BUNDLE_ROOT=/b\n## BUNDLE_ROOT=/c", "/a"],
])("a # starts a comment only where it does in a shell: %j", (file, folder) => {
  expect(read(file).BUNDLE_ROOT).toBe(folder);
});
