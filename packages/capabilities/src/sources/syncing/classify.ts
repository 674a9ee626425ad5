import { posix } from "node:path";
import { readText } from "@librarian/base/encoding";
import { oneLine } from "@librarian/base/text";
import { fileTypeOf, isBinary } from "../../catalog/content.ts";
import type { Provenance, SkippedAsset } from "../../catalog/records.ts";
import type { Tree } from "../fetching/tree.ts";

const ONE_PLATFORM = /\$\{?CLAUDE_\w+|\.(claude|codex|cursor|gemini)\/|^allowed-tools:/m;

/** What a skill needs beyond its own text, judged by its files. */
export function classify(
  files: { path: string; content: Uint8Array }[],
  skipped: SkippedAsset[],
): Pick<Provenance, "skillKind" | "skillTraits"> {
  const paths = [...files, ...skipped].map(({ path }) => path);
  const skillTraits = ["references", "data", "assets", "templates"].filter((folder) =>
    paths.some((path) => path.startsWith(`${folder}/`)),
  );
  const scripts = paths.some((path) => fileTypeOf(path) === "script");
  const binaries =
    skipped.some(({ reason }) => reason === "binary") || files.some(({ path, content }) => isBinary(path, content));
  const platform = files.some(({ path, content }) => path === "SKILL.md" && ONE_PLATFORM.test(readText(content)));
  if (scripts) skillTraits.push("scripts");
  if (binaries) skillTraits.push("binaries");
  if (platform) return { skillKind: "platform-specific", skillTraits: [...skillTraits, "platform-dependent"] };
  if (scripts) return { skillKind: "executable", skillTraits };
  return { skillKind: skillTraits.length > 0 ? "resource-dependent" : "portable", skillTraits };
}

const LICENSES: [spdxId: string, name: string, pattern: RegExp][] = [
  ["Apache-2.0", "Apache License 2.0", /Apache License,? Version 2\.0/i],
  ["MIT", "MIT License", /Permission is hereby granted, free of charge, to any person/i],
  ["ISC", "ISC License", /and\/or distribute this software for any purpose with or without fee.{0,30}provided/i],
  ["BSD-3-Clause", "BSD 3-Clause License", /Redistribution and use in source and binary.*Neither the name/i],
  ["BSD-2-Clause", "BSD 2-Clause License", /Redistribution and use in source and binary/i],
  ["MPL-2.0", "Mozilla Public License 2.0", /^Mozilla Public License,? Version 2\.0/i],
  ["AGPL-3.0", "GNU Affero General Public License 3.0", /^GNU Affero General Public License Version 3/i],
  ["GPL-3.0", "GNU General Public License 3.0", /^GNU General Public License Version 3/i],
  ["GPL-2.0", "GNU General Public License 2.0", /^GNU General Public License Version 2/i],
  ["CC0-1.0", "Creative Commons Zero 1.0", /CC0 1\.0 Universal/i],
  ["CC-BY-4.0", "Creative Commons Attribution 4.0", /^(Creative Commons )?Attribution 4\.0 International/i],
];

/**
 * Reads a tree's licence notices, and returns the way to find the one nearest above a folder.
 * A licence that is not recognised is left out, not guessed.
 */
export async function licensesOf(tree: Tree): Promise<(folder: string) => Provenance["license"]> {
  const notices = tree.entries.filter(
    ({ path, refused, bytes }) => !refused && bytes < 100_000 && /(^|\/)(licen[cs]e|copying)(\.\w+)?$/i.test(path),
  );
  const contents = await tree.read(notices);
  const byFolder = new Map<string, Provenance["license"]>();
  for (const [at, { path }] of notices.entries()) {
    const text = oneLine(readText(contents[at] as Uint8Array));
    const [spdxId, name] = LICENSES.find(([, , pattern]) => pattern.test(text)) ?? [];
    byFolder.set(posix.dirname(path), spdxId ? { spdxId, name, url: tree.urlOf(path), noticePath: path } : undefined);
  }
  const nearest = (folder: string): Provenance["license"] =>
    byFolder.has(folder) || folder === "." ? byFolder.get(folder) : nearest(posix.dirname(folder));
  return nearest;
}
