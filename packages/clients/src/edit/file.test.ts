import { expect, test } from "bun:test";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../../../test/support/scratch.ts";
import { applyEdit, planEdit } from "./file.ts";

const modeOf = (file) => statSync(file).mode & 0o777;
const append = (text = "") => `${text}é`;

test("a link, the mode and the encoding stay, and the old bytes are kept in private", () => {
  const original = Buffer.from("\ufeffa\r\n", "utf16le");
  const folder = scratch({ "dotfiles/real.json": original });
  const [link, real, backups] = [join(folder, "link.json"), join(folder, "dotfiles/real.json"), scratch()];
  symlinkSync("dotfiles/real.json", link);
  chmodSync(real, 0o664);

  applyEdit(planEdit(link, append), backups);
  applyEdit(planEdit(link, append), backups);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readFileSync(real, "utf16le")).toBe("\ufeffa\r\néé");
  expect(readFileSync(join(backups, link))).toEqual(original);
  expect([modeOf(real), modeOf(join(backups, link))]).toEqual([0o664, 0o600]);
  expect(readdirSync(join(folder, "dotfiles"))).toEqual(["real.json"]);
});

test("a dangling link gets its target, and a loop is refused", () => {
  const folder = scratch();
  symlinkSync("later/real", join(folder, "link"));
  symlinkSync("loop", join(folder, "loop"));
  applyEdit(planEdit(join(folder, "link"), append));
  expect(readFileSync(join(folder, "later/real"), "utf8")).toBe("é");
  expect(() => planEdit(join(folder, "loop"), append)).toThrow("ELOOP");
});

test("a change made after planning is not overwritten", () => {
  const folder = scratch({ a: "old" });
  const edit = planEdit(join(folder, "a"), append);
  writeFileSync(edit.file, "theirs");
  expect(() => applyEdit(edit)).toThrow("changed it meanwhile");
  expect(readFileSync(edit.file, "utf8")).toBe("theirs");
  expect(readdirSync(folder)).toEqual(["a"]);
});

test("the same text is no edit, unless the file is more open than it may be", () => {
  const file = join(scratch({ a: "key" }), "a");
  chmodSync(file, 0o644);
  expect(planEdit(file, (text) => text)).toBeUndefined();
  applyEdit(planEdit(file, (text) => text, 0o600));
  expect(modeOf(file)).toBe(0o600);
  expect(planEdit(file, (text) => text, 0o600)).toBeUndefined();
});

test("a read-only file is left alone", () => {
  const file = join(scratch({ a: "old" }), "a");
  chmodSync(file, 0o444);
  expect(() => applyEdit(planEdit(file, append))).toThrow("read-only");
});
