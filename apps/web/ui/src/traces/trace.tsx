import { clip, plural } from "@librarian/base/text";
import type { Trace } from "@librarian/memory";
import { Badge, Box, count, duration, Loaded, Markdown, Notice, type Tone, useApi, withQuery } from "../kit/index.ts";
import { Paths, Steps } from "./steps.tsx";

const LAYERS: Record<string, { tone: Tone; title: string }> = {
  cache: { tone: "good", title: "Answered from the cache, with no model" },
  hot: { tone: "warn", title: "Answered from the first prompt, with no tool call" },
  deep: { tone: "accent", title: "A worker used its tools" },
  passages: { tone: "neutral", title: "No worker answered, so the best passages were returned" },
};

export function Layer({ layer }: { layer: string }) {
  return <Badge {...LAYERS[layer]}>{layer}</Badge>;
}

/** The first line of what was asked. */
export function titleOf({ input, kind }: Pick<Trace, "input" | "kind">): string {
  return clip(input.trim().split("\n")[0] || kind, 120);
}

/** All of one trace. Without `whole`, the page around it already shows what was asked and answered. */
export function TraceBody({ id, whole }: { id: string; whole?: boolean }) {
  const query = useApi<Trace>(withQuery("/api/trace", { id }), { follows: "traces" });
  return (
    <Loaded query={query}>
      {(trace) => (
        <>
          <Figures trace={trace} />
          {trace.error && <Notice tone="bad">{trace.error}</Notice>}
          {whole && trace.input.trim() && trace.input.trim() !== titleOf(trace) && (
            <Box title="Asked">
              <p class="verbatim">{trace.input}</p>
            </Box>
          )}
          {trace.given.length > 0 && (
            <Box title={trace.usage || trace.steps.length > 0 ? "Passages in the first prompt" : "Concepts drawn on"}>
              <Paths paths={trace.given} />
            </Box>
          )}
          {trace.steps.length > 0 && (
            <Box title={plural(trace.steps.length, "tool step")}>
              <Steps steps={trace.steps} since={trace.startedAt} writes={trace.error ? "discarded" : undefined} />
            </Box>
          )}
          {whole && trace.answer && (
            <Box title="Answer">
              <Markdown text={trace.answer} />
            </Box>
          )}
        </>
      )}
    </Loaded>
  );
}

function Figures({ trace: { layer, durationMs, usage, backend, model } }: { trace: Trace }) {
  const spent = usage && [
    `${count(usage.inputTokens)} in, ${count(usage.outputTokens)} out`,
    usage.cost && `$${usage.cost.toPrecision(2)}`,
  ];
  const figures = [
    { name: "Layer", value: layer, note: LAYERS[layer]?.title },
    { name: "Time", value: duration(durationMs), note: usage?.requests && plural(usage.requests, "model request") },
    {
      name: "Tokens",
      value: usage ? count(usage.totalTokens) : "None counted",
      note: spent?.filter(Boolean).join(" · "),
    },
    { name: "Worker", value: backend ?? "None", note: model },
  ];
  return (
    <dl class="figures">
      {figures.map(({ name, value, note }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <strong>{value}</strong>
            <span class="fine">{note || ""}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}
