import { commandOf } from "../../kit/format.ts";
import "./agents.css";
import type { recentInjections } from "@librarian/memory/recall";
import type { Brief } from "../../../../src/routes/api-types.ts";
import {
  Box,
  count,
  Filter,
  Loaded,
  Paged,
  pathHref,
  Snippet,
  Time,
  useApi,
  useParams,
  useSession,
  withQuery,
} from "../../kit/index.ts";
import { Pins } from "./pins.tsx";

/** Hooks write no file that a change stamp covers. */
const REFRESH_MS = 3000;
const MOMENTS = { start: "at its start", prompt: "for a prompt", failure: "after a failure", edit: "for an edit" };

/** What agents are given without asking: the pins, a project's brief, and what hooks gave lately. */
export function Agents() {
  return (
    <>
      <Pins />
      <ProjectBrief />
      <GivenLately />
    </>
  );
}

function ProjectBrief() {
  const [{ project }, set] = useParams();
  const projects = useApi<{ projects: string[] }>("/api/filters").data?.projects ?? [];
  const query = useApi<Brief>(withQuery("/api/brief", { project }), { keep: true });
  const choice = (
    <Filter
      label="Project"
      any="Outside any project"
      options={projects}
      value={project}
      onChange={(name) => set({ project: name })}
    />
  );
  return (
    <Box title="The brief" actions={choice}>
      <Loaded query={query}>
        {({ text, muted }) => {
          if (muted)
            return (
              <p class="muted">
                This project is muted, so it gets no brief until you run <code>librarian unmute</code> in it.
              </p>
            );
          if (!text) return <p class="muted">There is no brief until this memory has a note, and an index on disk.</p>;
          return (
            <div class="stack brief">
              <p class="fine">What a hook tells each conversation at its start: {count(text.length)} characters.</p>
              <pre class="verbatim">{text}</pre>
            </div>
          );
        }}
      </Loaded>
    </Box>
  );
}

function GivenLately() {
  const { installRoot, example } = useSession();
  const query = useApi<ReturnType<typeof recentInjections>>("/api/given", { everyMs: REFRESH_MS });
  const none = (
    <div class="stack brief">
      <p class="muted">
        {example ? "Hooks give notes from your own memory, never from this example." : "No hook has given a note yet."}{" "}
        This adds the hooks to your clients:
      </p>
      <Snippet text={`${commandOf(installRoot, "scripts/librarian")} setup --hooks`} />
    </div>
  );
  return (
    <Box title="Given lately">
      <Loaded query={query}>
        {(given) =>
          given.length === 0 ? (
            none
          ) : (
            <Paged items={given} step={10}>
              {(shown) => (
                <ul class="list">
                  {shown.map(({ at, client, project, moment, paths }, index) => (
                    <li key={index}>
                      <div class="grow">
                        <div class="row given">
                          {paths.map((path) => (
                            <a key={path} class="mono verbatim" href={pathHref(path)}>
                              {path}
                            </a>
                          ))}
                        </div>
                        <p class="fine">
                          To {client}
                          {project && ` in ${project}`}, {MOMENTS[moment]} · <Time at={at} />
                        </p>
                      </div>
                    </li>
                  ))}
                </ul>
              )}
            </Paged>
          )
        }
      </Loaded>
    </Box>
  );
}
