import { readText } from "@librarian/base/encoding";
import { createTwoFilesPatch } from "diff";
import type { Edit } from "../types.ts";

/** An edit as a unified diff. */
export function diffOf({ path, before, after }: Edit): string {
  const [from, to] = [before ? `a${path}` : "/dev/null", after ? `b${path}` : "/dev/null"];
  const [old, now] = [before ? readText(before) : "", after ? readText(after) : ""];
  const head = `--- ${from}\n+++ ${to}\n`;
  if (old.includes("\0") || now.includes("\0")) return `${head}Binary files differ.\n`;
  const patch = createTwoFilesPatch(from, to, old, now, undefined, undefined, { timeout: 2000 });
  if (patch === undefined) return `${head}The versions differ in too many lines to show.\n`;
  const hunks = patch.indexOf("\n@@");
  return head + (hunks < 0 ? "" : patch.slice(hunks + 1));
}
