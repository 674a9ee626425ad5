import { expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { applyEdit } from "@librarian/clients/edit";
import { scratch } from "../../../test/support/scratch.ts";
import { ensureSettingsFile, planSettings, settingsFile, storedSettings } from "./settings-file.ts";

test("a missing file is made once, private, with a token of its own", () => {
  const home = join(scratch(), "new/home");
  const token = ensureSettingsFile(home);
  expect(token).toMatch(/^[\w-]{43}$/);
  expect(ensureSettingsFile(home)).toBeUndefined();
  expect(storedSettings(home)).toEqual({ AUTH_TOKEN: token });
  expect(statSync(settingsFile(home)).mode & 0o777).toBe(0o600);
  expect(ensureSettingsFile(scratch())).not.toBe(token);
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
