import { createWriteStream, statSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, UserError } from "@librarian/base/errors";

export const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";
const DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9";
const DEFAULT_SHA256: Record<string, string> = {
  "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
  "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
};
/** A download that brings nothing for this long is given up. */
const STALL_MS = 120_000;
/** The pause before each further try of a download, unless the server asks for another. */
const RETRY_MS = [500, 2000, 8000];
const MAX_RETRY_AFTER_MS = 60_000;

type OnBytes = (bytes: number, total?: number) => void;
type Answer = Pick<Response, "status" | "headers">;

/** Where a model's files come from. */
export interface ModelSource {
  name: string;
  /** Copies one of the model's files, and says whether there is such a file. */
  copy(file: string, to: string): Promise<boolean>;
}

export interface HubOptions {
  /** The address of Hugging Face or of a mirror. */
  hub?: string;
  /** For a private or gated model, and for higher rate limits. It goes to the hub alone. */
  token?: string;
  /** Called as a file arrives. */
  onDownload?: (file: string, bytes: number, total?: number) => void;
}

/** The source that a folder's path or a Hugging Face name stands for. */
export function modelSource(model: string, options: HubOptions): ModelSource {
  if (statSync(model, { throwIfNoEntry: false })?.isDirectory()) return folderSource(resolve(model));
  if (/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) return hubSource(model, options);
  throw new UserError(`"${model}" is neither a folder nor a Hugging Face name such as ${DEFAULT_MODEL}.`, "not-found");
}

export async function sha256Of(file: string): Promise<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const chunk of Bun.file(file).stream()) hasher.update(chunk);
  return hasher.digest("hex");
}

function folderSource(folder: string): ModelSource {
  return {
    name: folder,
    async copy(file, to) {
      if (!(await Bun.file(join(folder, file)).exists())) return false;
      await copyFile(join(folder, file), to);
      return true;
    },
  };
}

function hubSource(name: string, { hub = "https://huggingface.co", token, onDownload }: HubOptions): ModelSource {
  const pinned = name === DEFAULT_MODEL;
  const base = `${hub.replace(/\/+$/, "")}/${name}/resolve/${pinned ? DEFAULT_REVISION : "main"}`;
  const remedy = "Try again, or download the model yourself and give its folder.";
  return {
    name,
    async copy(file, to) {
      if (pinned && !DEFAULT_SHA256[file]) return false;
      const onBytes: OnBytes = (...sizes) => onDownload?.(file, ...sizes);
      const status = await withRetries(() => download(`${base}/${file}`, token, to, onBytes)).catch((error) => {
        throw new UserError(`${file} of ${name} could not be downloaded (${messageOf(error)}). ${remedy}`);
      });
      if (status === 404) return false;
      if (status === 401 || status === 403) {
        throw new UserError(
          `${name} does not exist or is not open to you (HTTP ${status}). Check the name and HF_TOKEN, or download the model yourself and give its folder.`,
          "not-found",
        );
      }
      if (status !== 200) throw new UserError(`${file} of ${name} could not be downloaded (HTTP ${status}). ${remedy}`);
      if (pinned && (await sha256Of(to)) !== DEFAULT_SHA256[file]) {
        throw new UserError(`${file} of ${name} arrived with the wrong checksum. ${remedy}`);
      }
      return true;
    },
  };
}

/** Tries a download again when it is cut, or the server is busy or at fault. Returns the last status. */
async function withRetries(attempt: () => Promise<Answer>): Promise<number> {
  for (const pauseMs of RETRY_MS) {
    const answer = await attempt().catch(() => undefined);
    if (answer && answer.status !== 429 && answer.status < 500) return answer.status;
    const asked = Number.parseInt(answer?.headers.get("retry-after") ?? "", 10) * 1000;
    await Bun.sleep(asked >= 0 ? Math.min(asked, MAX_RETRY_AFTER_MS) : pauseMs);
  }
  const { status } = await attempt();
  return status;
}

/** Saves a response's body if its status is 200. `fetch` drops the token when it is redirected to another host. */
async function download(url: string, token: string | undefined, to: string, onBytes: OnBytes): Promise<Answer> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`nothing arrived for ${STALL_MS / 1000} s`)), STALL_MS);
  try {
    const credentials = token ? { authorization: `Bearer ${token}` } : undefined;
    const { status, headers, body } = await fetch(url, { headers: credentials, signal: stalled.signal });
    if (status !== 200 || !body) {
      await body?.cancel();
      return { status, headers };
    }
    const total = (!headers.has("content-encoding") && Number(headers.get("content-length"))) || undefined;
    await pipeline(async function* () {
      let bytes = 0;
      for await (const chunk of body) {
        timer.refresh();
        bytes += chunk.length;
        onBytes(bytes, total);
        yield chunk;
      }
    }, createWriteStream(to));
    return { status, headers };
  } finally {
    clearTimeout(timer);
  }
}
