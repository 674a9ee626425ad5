import { basename, join } from "node:path";
import { readText } from "./document.ts";
import { CannotStart, type Expand } from "./entry.ts";
import { absolute } from "./folders.ts";
import type { Machine, Variables } from "./types.ts";

/** `${NAME}` and `${NAME:-default}`. An unset variable stays as it is written. */
export function braces(env: Variables): Expand {
  return (text, _field, unset) =>
    text.replace(/\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g, (written, name: string, fallback?: string) =>
      fallback === undefined ? lookUp(env, name, unset, written) : env[name] || fallback,
    );
}

/** The editors' variables: `${env:NAME}`, `${userHome}`, `${workspaceFolder}`, `${file:path}` and the like. */
export function editorVariables({ env, home }: Machine, workspace: string | undefined): Expand {
  const project = () => {
    if (workspace) return workspace;
    throw new CannotStart("unresolved", "It needs a workspace folder, and Librarian was not started in a project.");
  };
  const fixed: Record<string, () => string> = {
    userHome: () => home,
    workspaceFolder: project,
    workspaceRoot: project,
    workspaceFolderBasename: () => basename(project()),
    pathSeparator: () => "/",
    "/": () => "/",
  };
  return (text, _field, unset) =>
    text.replace(/\$\{([^}:]+)(?::([^}]*))?\}/g, (written, kind: string, argument?: string) => {
      if (argument === undefined) return Object.hasOwn(fixed, kind) ? (fixed[kind]?.() ?? written) : written;
      if (kind === "env") return lookUp(env, argument, unset, "");
      if (kind === "file") return fileValue(absolute(argument, home));
      if (!["input", "command", "config", "workspaceFolder"].includes(kind)) return written;
      throw new CannotStart("unresolved", `It needs ${written}, which only its editor can supply.`);
    });
}

/** OpenCode's `{env:NAME}` and `{file:path}`, where a relative path starts at the config file. */
export function openCodeVariables({ env, home }: Machine, file: string): Expand {
  return (text, _field, unset) =>
    text.replace(/\{(env|file):([^}]+)\}/g, (_written, kind: string, argument: string) =>
      kind === "env" ? lookUp(env, argument, unset, "") : fileValue(absolute(argument, home, join(file, ".."))),
    );
}

/** A variable's value. Without one, its name joins `unset` and `otherwise` stands in. */
export function lookUp(env: Variables, name: string, unset: Set<string>, otherwise: string): string {
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  if (value === undefined) unset.add(name);
  return value ?? otherwise;
}

/** The trimmed text of a file that an entry refers to. */
export function fileValue(file: string): string {
  const text = readText(file);
  if (text === undefined) throw new CannotStart("unresolved", `It needs the file ${file}, which does not exist.`);
  return text.trim();
}
