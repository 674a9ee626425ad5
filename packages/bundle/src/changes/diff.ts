import { readText } from "@librarian/base/encoding";
import { createTwoFilesPatch } from "diff";
import type { Edit } from "../types.ts";

/** An edit as a unified diff. */
export function diffOf({ path, before, after }: Edit): string {
  const from = before ? `a${path}` : "/dev/null";
  const to = after ? `b${path}` : "/dev/null";
  const oldText = before ? readText(before) : "";
  const newText = after ? readText(after) : "";
  const head = `--- ${from}\n+++ ${to}\n`;
  if (oldText.includes("\0") || newText.includes("\0")) return `${head}Binary files differ.\n`;
  const patch = createTwoFilesPatch(from, to, oldText, newText, undefined, undefined, { timeout: 2000 });
  if (patch === undefined) return `${head}The versions differ in too many lines to show.\n`;
  const hunks = patch.indexOf("\n@@");
  return head + (hunks < 0 ? "" : patch.slice(hunks + 1));
}
