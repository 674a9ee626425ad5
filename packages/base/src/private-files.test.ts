import { afterAll, expect, test } from "bun:test";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tryLock } from "./lock.ts";
import {
  appendPrivately,
  privateFile,
  privateFolder,
  privateModeIn,
  privateRoot,
  readPrivately,
  writePrivately,
} from "./private-files.ts";

const scratch = fs.mkdtempSync(join(tmpdir(), "private-files-"));
afterAll(() => fs.rmSync(scratch, { recursive: true }));
const modeOf = (path) => fs.statSync(path).mode & 0o777;
function folderAt(mode) {
  const folder = fs.mkdtempSync(join(scratch, "f"));
  fs.chmodSync(folder, mode);
  return folder;
}

test.each([
  ["a world-readable", 0o755, 0o700, 0o600],
  ["a world-writable", 0o777, 0o700, 0o600],
  ["a group-writable", 0o775, 0o770, 0o660],
])("state in %s folder is closed to those who may not write there", (_, parentMode, folderMode, fileMode) => {
  const parent = folderAt(parentMode);
  const folder = privateFolder(parent, "a/b");
  writePrivately(`${folder}/written`, "x");
  appendPrivately(`${folder}/log`, "x");
  tryLock(`${folder}/lock`)();
  expect([parent, `${parent}/a`, folder].map(modeOf)).toEqual([parentMode, folderMode, folderMode]);
  expect(fs.readdirSync(folder).map((name) => modeOf(`${folder}/${name}`))).toEqual([fileMode, fileMode, fileMode]);
  expect(privateModeIn(folder)).toBe(fileMode);
});

test("what exists is tightened and keeps its content", () => {
  const home = folderAt(0o775);
  fs.mkdirSync(`${home}/logs`, { mode: 0o755 });
  fs.writeFileSync(`${home}/logs/a`, "kept", { mode: 0o644 });
  const file = privateFile(`${privateFolder(privateRoot(home), "logs")}/a`);
  expect([home, `${home}/logs`, file].map(modeOf)).toEqual([0o700, 0o700, 0o600]);
  expect(String(readPrivately(file))).toBe("kept");
});

test("no link is followed", () => {
  const folder = folderAt(0o700);
  const outside = folderAt(0o755);
  fs.writeFileSync(`${outside}/file`, "outside");
  fs.symlinkSync(outside, `${folder}/folder`);
  fs.symlinkSync(`${outside}/file`, `${folder}/file`);
  expect(() => privateFolder(folder, "folder/below")).toThrow("symbolic link");
  expect(() => appendPrivately(`${folder}/file`, "x")).toThrow("symbolic link");
  expect(() => tryLock(`${folder}/file`)).toThrow("symbolic link");
  expect(readPrivately(`${folder}/file`)).toBeNull();
  writePrivately(`${folder}/file`, "ours");
  expect(fs.readdirSync(outside)).toEqual(["file"]);
  expect(fs.readFileSync(`${outside}/file`, "utf8")).toBe("outside");
});
