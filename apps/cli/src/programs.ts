import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** Each program that Librarian starts, and its source. The build writes them to `dist/<name>.js`. */
export const PROGRAMS = {
  librarian: "apps/cli/src/main.ts",
  "embedding-service": "packages/search/src/meaning/service/service-main.ts",
  "okf-relay": "packages/okf-mcp/src/relay.ts",
  "pdf-reader": "packages/books/src/extract-main.ts",
  "read-ahead": "packages/bundle/src/index/read-ahead-main.ts",
};

export type Program = keyof typeof PROGRAMS;

export interface CommandLine {
  command: string;
  args: string[];
}

/** Bun would otherwise load the `.env` and `bunfig.toml` of whatever project it is started in. */
const BUN_FLAGS = ["--no-env-file", "--config=/dev/null", "--no-install"];

/** Where this copy of Librarian is, and how to start its programs. */
export interface Installation {
  root: string;
  /** A program's file in the form that this process has: built, or its source. */
  file(name: Program): string;
  /** The command line that runs that file. */
  program(name: Program): CommandLine;
  /** A built program, which is what a registration names. */
  built(name: Program): CommandLine;
}

export function findInstallation(bunSetting: string | undefined): Installation {
  const isBuilt = basename(dirname(Bun.main)) === "dist";
  const root = isBuilt ? dirname(dirname(Bun.main)) : resolve(import.meta.dir, "../../..");
  const command = bunSetting && existsSync(bunSetting) ? bunSetting : process.execPath;
  const builtFile = (name: Program): string => join(root, `dist/${name}.js`);
  const file = (name: Program): string => (isBuilt ? builtFile(name) : join(root, PROGRAMS[name]));
  const line = (path: string): CommandLine => ({ command, args: [...BUN_FLAGS, path] });
  return { root, file, program: (name) => line(file(name)), built: (name) => line(builtFile(name)) };
}
