import { expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { applyEdit } from "@librarian/clients/edit";
import { scratch } from "../../../test/support/scratch.ts";
import { ensureTokens, planSettings, settingsFile, storedSettings } from "./settings-file.ts";

test("a missing file is made once, private, with two tokens of its own", () => {
  const home = join(scratch(), "new/home");
  ensureTokens(home, {});
  const { AUTH_TOKEN, MCP_TOKEN } = storedSettings(home);
  expect(`${AUTH_TOKEN} ${MCP_TOKEN}`).toMatch(/^([\w-]{43}) (?!\1)[\w-]{43}$/);
  expect(ensureTokens(home, {})).toEqual([]);
  expect(storedSettings(home)).toEqual({ AUTH_TOKEN, MCP_TOKEN });
  expect(statSync(settingsFile(home)).mode & 0o777).toBe(0o600);
});

test.each([
  ["PORT=1\n", {}, ["AUTH_TOKEN", "MCP_TOKEN"]],
  ["", { AUTH_TOKEN: `\${AUTH_TOKEN}` }, ["AUTH_TOKEN", "MCP_TOKEN"]],
  ["AUTH_TOKEN=a\n", {}, ["MCP_TOKEN"]],
  ["AUTH_TOKEN=a\n", { AUTH_TOKEN: "" }, ["MCP_TOKEN"]],
  ["AUTH_TOKEN=\n", { AUTH_TOKEN: "a" }, ["MCP_TOKEN"]],
  ["AUTH_TOKEN=a\nMCP_TOKEN=\n", {}, []],
  ["AUTH_TOKEN=\n", {}, []],
  ["", { AUTH_TOKEN: "" }, []],
])("a token that is missing is made, and a blank one is not: %j with %j", (file, environment, made) => {
  expect(ensureTokens(scratch({ ".env": file }), environment)).toEqual(made);
});

test("only the lines asked about change", () => {
  const home = scratch({ ".env": "\ufeff# mine\r\nexport A=old # why\r\nGONE='x'\r\nAB = 1\r\nLAST=2" });
  applyEdit(planSettings(home, { A: "new", GONE: undefined, NEVER: undefined, LAST: "2", ADDED: "a b" }));
  expect(readFileSync(settingsFile(home), "utf8")).toBe(
    "\ufeff# mine\r\nexport A=new # why\r\nAB = 1\r\nLAST=2\r\nADDED='a b'\r\n",
  );
});

test.each(["/a b/#c", "it's", `"it's"`, "$HOME $& ü", "C:\\new", "", " padded "])("%j reads back", (value) => {
  const home = scratch({ ".env": "A=1\nB=2\n" });
  applyEdit(planSettings(home, { A: value, C: value }));
  expect(storedSettings(home)).toEqual({ A: value, B: "2", C: value });
});
