import { plural } from "@librarian/base/text";
import type { ServerDetail, Tool } from "@librarian/playbooks";
import { ChevronRight, FileText, SearchX, Wrench } from "lucide-preact";
import { useState } from "preact/hooks";
import { Badge, Box, Button, Empty, Markdown, Paged, pathHref, SearchBox, Table, useParams } from "../kit/index.ts";
import { NoteText } from "./notes.tsx";

/** A server's tools in their groups. Each opens to its arguments and notes. */
export function Tools({ server }: { server: ServerDetail }) {
  const [{ q = "" }, set] = useParams();
  if (server.groups.length === 0) {
    return (
      <Empty icon={Wrench} title="No tools are known">
        <p>
          A server in a client's config gets its list when it is probed. For a hosted one, ask your agent to run{" "}
          <code>librarian_seed_playbook</code>.
        </p>
      </Empty>
    );
  }
  const matches = ({ name, description }: Tool) =>
    `${name} ${description}`.toLowerCase().includes(q.trim().toLowerCase());
  const groups = server.groups
    .map(({ name, tools }) => ({ name, tools: tools.filter(matches) }))
    .filter(({ tools }) => tools.length > 0);
  return (
    <>
      <search class="row server-bar">
        <SearchBox label="Filter tools" value={q} onChange={(value) => set({ q: value })} />
        {server.toolsPath && (
          <Button small icon={FileText} href={pathHref(server.toolsPath)}>
            Open tools.md
          </Button>
        )}
      </search>
      {groups.length === 0 && <Empty icon={SearchX} title="No tool matches" />}
      {groups.map(({ name, tools }) => (
        <Box key={name} title={server.groups.length > 1 && name}>
          <Paged items={tools}>
            {(shown) => (
              <ul class="list">
                {shown.map((tool) => (
                  <ToolRow key={tool.name} tool={tool} notes={server.notes.filter((note) => note.tool === tool.name)} />
                ))}
              </ul>
            )}
          </Paged>
        </Box>
      ))}
    </>
  );
}

function ToolRow({ tool, notes }: { tool: Tool; notes: ServerDetail["notes"] }) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <details class="grow server-tool" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <span class="row tight">
            <ChevronRight size={15} />
            <span class="title mono">{tool.name}</span>
            {notes.length > 0 && (
              <Badge tone={notes.some((note) => note.stale) ? "warn" : "neutral"}>{plural(notes.length, "note")}</Badge>
            )}
          </span>
          {!open && <span class="muted clamp">{tool.description}</span>}
        </summary>
        {open && (
          <div class="stack">
            {tool.description && <p class="verbatim">{tool.description}</p>}
            <Arguments tool={tool} />
            {tool.remarks && <Markdown text={tool.remarks} />}
            {notes.map((note) => (
              <NoteText key={note.path} note={note} />
            ))}
          </div>
        )}
      </details>
    </li>
  );
}

function Arguments({ tool }: { tool: Tool }) {
  if (tool.arguments.length === 0) {
    return <p class="fine">{tool.unrecorded ? "Its arguments were not recorded." : "It takes no arguments."}</p>;
  }
  return (
    <Table label={`Arguments of ${tool.name}`} columns={["Argument", "Type", "Description"]}>
      {tool.arguments.map((argument) => (
        <tr key={argument.name}>
          <td>
            <span class="mono">{argument.name}</span> {argument.required && <Badge tone="accent">required</Badge>}
          </td>
          <td class="mono muted">{argument.type}</td>
          <td>
            {argument.description}
            {argument.values && <p class="fine">One of {argument.values.join(", ")}</p>}
            {argument.default && <p class="fine">Default {argument.default}</p>}
          </td>
        </tr>
      ))}
    </Table>
  );
}
