import "./chat.css";
import { ArrowUp, Bot, LoaderCircle, MessageCircle, Square, SquarePen } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ChangeDiff } from "../history/change.tsx";
import { Button, Empty, Markdown, Notice, Page, ReadOnly, useSession } from "../kit/index.ts";
import { useStore } from "../kit/state/store.ts";
import { Steps, toolOf } from "../traces/steps.tsx";
import { isRunning, reset, send, stop, type Turn, turns } from "./conversation.ts";

const FIRST_QUESTION = "What does my memory hold?";

export function ChatView() {
  const { backend, harnesses, model, signedIn } = useSession();
  const all = useStore(turns);
  const thread = useRef<HTMLDivElement>(null);
  useEffect(() => followEnd(thread.current), [all.length]);
  const ready = signedIn && backend !== "none";
  return (
    <div class="chat">
      <Page
        title="Chat"
        lead={backend !== "none" && `Each message goes to a fresh ${backend} worker${model && ` (model: ${model})`}.`}
        actions={
          all.length > 0 && (
            <Button icon={SquarePen} onClick={reset}>
              New chat
            </Button>
          )
        }
      >
        <ReadOnly to="chat" />
        {backend === "none" && (
          <Empty icon={Bot} title="Chat needs a harness">
            <p>
              Librarian has no model of its own. Install {harnesses}, run <code>librarian setup</code> and start again.{" "}
            </p>
            <Button href="/search">Search without one</Button>
          </Empty>
        )}
        {backend !== "none" && all.length === 0 && (
          <Empty icon={MessageCircle} title="Talk to your memory">
            <p>
              Ask what it knows, or tell it what to remember or correct. What a turn writes is one change, shown with
              its diff and an undo.
            </p>
            {ready ? (
              <Button onClick={() => send(FIRST_QUESTION)}>{FIRST_QUESTION}</Button>
            ) : (
              <Button href="/search">Search</Button>
            )}
          </Empty>
        )}
        <div ref={thread} class="thread" role="log" aria-label="Conversation" aria-busy={isRunning(all.at(-1))}>
          {all.map((turn, at) => (
            <Exchange key={at} turn={turn} retry={ready && at === all.length - 1} />
          ))}
        </div>
      </Page>
      {ready && <Composer busy={isRunning(all.at(-1))} />}
    </div>
  );
}

function Exchange({ turn, retry }: { turn: Turn; retry: boolean }) {
  const { message, steps, text, tool, reply, error, cutOff } = turn;
  const missing = reply?.missing ?? [];
  const links = missing.map((target) => ({ kind: "markdown" as const, target, to: null }));
  const unsaved = error && !cutOff ? "discarded" : "drafted";
  const again = retry && (
    <Button small onClick={() => send(message)}>
      Try again
    </Button>
  );
  return (
    <div class="stack exchange">
      <p class="said verbatim">{message}</p>
      {steps.length > 0 && <Steps steps={steps} writes={reply ? undefined : unsaved} />}
      {/* A turn that failed may have said that it wrote something. */}
      {text && !error && <Markdown text={text} links={links} />}
      {missing.length > 0 && (
        <Notice tone="warn">
          The answer names {missing.join(", ")}, which {missing.length > 1 ? "do" : "does"} not exist.
        </Notice>
      )}
      {isRunning(turn) && (
        <p class="row muted">
          <LoaderCircle size={16} class="spin" /> {tool ? toolOf(tool).doing : "Thinking"}…
        </p>
      )}
      {error && (
        <Notice tone="bad" action={again}>
          {error}
        </Notice>
      )}
      {reply?.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {reply?.changeId && <ChangeDiff id={reply.changeId} />}
      {reply && (
        <p class="fine">
          {!reply.changeId && "Nothing was written · "}
          <a href={`/traces/${reply.traceId}`}>Trace</a>
        </p>
      )}
    </div>
  );
}

function Composer({ busy }: { busy: boolean }) {
  const [text, setText] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    const message = box.current?.value.trim();
    if (busy || !message) return;
    send(message);
    setText("");
  };
  return (
    <form class="composer" onSubmit={submit}>
      <div>
        <textarea
          ref={box}
          aria-label="Message"
          placeholder="Ask, or say what to remember"
          rows={Math.min(8, text.split("\n").length)}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)}
        />
        {busy ? (
          <Button key="stop" icon={Square} label="Stop" onClick={stop} />
        ) : (
          <Button key="send" submit tone="primary" icon={ArrowUp} label="Send" disabled={!text.trim()} />
        )}
      </div>
    </form>
  );
}

/** Keeps the end of the thread in view as it grows, unless the person has scrolled up to read. */
function followEnd(thread: HTMLElement | null): (() => void) | undefined {
  if (!thread) return undefined;
  let reached = 0;
  const observer = new ResizeObserver(() => {
    if (scrollY < reached - 40) return;
    scrollTo(0, document.body.scrollHeight);
    reached = scrollY;
  });
  observer.observe(thread);
  return () => observer.disconnect();
}
