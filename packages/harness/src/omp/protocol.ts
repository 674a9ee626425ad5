import { MAX_FRAME_SIZE, oversizedFrame } from "../lines.ts";
import { HarnessError } from "../types.ts";

/** A frame from OMP, of any type. Only the fields that we read. */
export interface Frame {
  type?: string;
  id?: string;
  supportedProtocolVersions?: number[];
  success?: boolean;
  error?: string;
  data?: { sessionId?: string; dumpTools?: { name: string }[]; agentInvoked?: boolean };
  method?: string;
  toolCallId?: string;
  toolName?: string;
  isError?: boolean;
  result?: { content?: Part[]; details?: { serverName?: string; rawContent?: unknown } };
  assistantMessageEvent?: { type?: string; delta?: string };
  message?: Message;
  messages?: Message[];
  isTerminal?: boolean;
  status?: string;
}

export interface Message {
  role?: string;
  content?: Part[];
  stopReason?: string;
  errorStatus?: number;
  errorMessage?: string;
  usage?: { input?: number; output?: number; totalTokens?: number; cost?: { total?: number } };
}

interface Part {
  type?: string;
  text?: string;
}

/** A piece of a frame that is over 1 MiB. */
interface Chunk {
  type: "rpc_chunk";
  chunkId: string;
  index: number;
  count: number;
  byteLength: number;
  data: string;
}

/** The dialogs that stall a turn until they are answered. Other requests are notices. */
const DIALOGS = ["select", "confirm", "input", "editor"];

/** If the frame is a question that blocks the turn, the frame that declines it. */
export function decline({ type, id, method = "" }: Frame): object | undefined {
  const blocks = type === "extension_ui_request" && DIALOGS.includes(method);
  return blocks ? { type: "extension_ui_response", id, cancelled: true } : undefined;
}

export function textOf(parts: Part[] = []): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** Passes whole frames on, and joins those that come in chunks. */
export function joinChunks(receive: (frame: Frame) => void): (frame: Frame | Chunk) => void {
  let pieces: Buffer[] = [];
  let chunkId = "";
  return (frame) => {
    if (!isChunk(frame)) return receive(frame);
    if (frame.byteLength > MAX_FRAME_SIZE) throw oversizedFrame();
    if (frame.index !== pieces.length || (frame.index > 0 && frame.chunkId !== chunkId)) throw garbled();
    chunkId = frame.chunkId;
    pieces.push(Buffer.from(frame.data, "base64"));
    if (pieces.length < frame.count) return;

    const whole = Buffer.concat(pieces);
    pieces = [];
    if (whole.length !== frame.byteLength) throw garbled();
    receive(JSON.parse(whole.toString()));
  };
}

function isChunk(frame: Frame | Chunk): frame is Chunk {
  return frame.type === "rpc_chunk";
}

function garbled(): HarnessError {
  return new HarnessError("crashed", "OMP sent a long message with a piece missing. Try again.");
}
