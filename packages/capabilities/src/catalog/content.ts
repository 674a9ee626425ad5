import { createHash } from "node:crypto";
import { extname } from "node:path";
import mime from "mime";

const BINARY_NAME = /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|woff2?|[to]tf|mp[34]|wav|docx|xlsx|pptx|wasm)$/i;

/** Whether a file's name alone says that it is not text. */
export function hasBinaryName(path: string): boolean {
  return BINARY_NAME.test(path);
}

/** Whether a file is not text: by its name, or by a NUL byte near its start, unless it is marked as UTF-16. */
export function isBinary(path: string, bytes: Uint8Array): boolean {
  const utf16 = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  return hasBinaryName(path) || (!utf16 && !isMarkdown(path) && bytes.subarray(0, 8000).includes(0));
}

export function isMarkdown(path: string): boolean {
  return /\.(md|mdx|markdown)$/i.test(path);
}

const SOURCE_TYPES: Record<string, string> = { ".py": "text/x-python", ".ts": "text/typescript" };

/** A file's MIME type, by its name. */
export function mimeTypeOf(path: string, binary = hasBinaryName(path)): string {
  if (isMarkdown(path)) return "text/markdown";
  const type = SOURCE_TYPES[extname(path)] ?? mime.getType(extname(path)) ?? "application/octet-stream";
  return type === "application/octet-stream" && !binary ? "text/plain" : type;
}

export type FileType = "skill" | "mcp" | "agent" | "shared" | "reference" | "script" | "data" | "asset" | "other";

const FOLDER_TYPES = new Map<string, FileType>([
  ["agents", "agent"],
  ["shared", "shared"],
  ["references", "reference"],
  ["reference", "reference"],
  ["scripts", "script"],
  ["data", "data"],
  ["assets", "asset"],
  ["templates", "asset"],
]);

/** The part that a file plays in its capability, by its place. */
export function fileTypeOf(path: string): FileType {
  if (path === "SKILL.md") return "skill";
  if (path === "mcp.json") return "mcp";
  const byFolder = FOLDER_TYPES.get(path.slice(0, Math.max(0, path.indexOf("/"))));
  return byFolder ?? (/\.(sh|bash|py|[cm]?js|ts|rb|ps1)$/.test(path) ? "script" : "other");
}

/** SHA-256 in hex. The one in `base/hash` needs Bun, and this module also runs in a Cloudflare Worker. */
export function sha256(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** The id that Git gives to these bytes. */
export function blobId(bytes: Uint8Array): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** One hash for a set of files: SHA-256 over their sorted `<path>:<blob id>` lines. */
export function contentHash(files: { path: string; sha: string }[]): string {
  const lines = files.map(({ path, sha }) => `${path}:${sha}`).sort(new Intl.Collator("en").compare);
  return `sha256:${sha256(lines.join("\n"))}`;
}
