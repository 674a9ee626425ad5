import type { ServerDetail } from "@librarian/playbooks";
import { BookMarked, FileText } from "lucide-preact";
import {
  Box,
  Button,
  Empty,
  Facts,
  Markdown,
  pathHref,
  Segments,
  Snippet,
  useParams,
  useSession,
} from "../kit/index.ts";
import { EditManifest } from "./edit-manifest.tsx";

/** The curated part of a playbook, to read or as TOML. */
export function Playbook({ server }: { server: ServerDetail }) {
  const { playbook } = server;
  const edit = useSession().signedIn && <EditManifest server={server} />;
  const [{ as }, set] = useParams();
  if (!playbook) {
    return (
      <Empty icon={BookMarked} title="No playbook yet">
        <p>
          Ask your agent to write this server's gotchas and workflows with <code>librarian_manifest_write</code>. It
          shows you a preview first.
        </p>
        {edit}
      </Empty>
    );
  }
  const { path, manifest, toml } = playbook;
  const { gotchas, workflows, topics, tool_aliases } = manifest;
  const texts = [...workflows, ...topics.map(({ name, title, body }) => ({ title: title || name, body }))];
  const aliases = Object.fromEntries(tool_aliases.map(({ tool, phrases }) => [tool, phrases.join(" · ")]));
  return (
    <>
      <div class="row server-bar">
        <Segments
          label="Show as"
          options={{ text: "Text", toml: "TOML" }}
          value={as === "toml" ? "toml" : "text"}
          onChange={(value) => set({ as: value === "toml" ? value : "" })}
        />
        <div class="row tight">
          {edit}
          <Button small icon={FileText} href={pathHref(path)}>
            Open playbook.md
          </Button>
        </div>
      </div>
      {as === "toml" ? (
        <Snippet text={toml} />
      ) : (
        <>
          {gotchas.length > 0 && (
            <Box title="Gotchas">
              <Markdown from={path} text={gotchas.map((text) => `- ${text.replaceAll("\n", "\n  ")}`).join("\n")} />
            </Box>
          )}
          {texts.map(({ title, body }, at) => (
            <Box key={at} title={title}>
              <Markdown from={path} text={body} />
            </Box>
          ))}
          {tool_aliases.length > 0 && (
            <Box title="Also found by">
              <Facts facts={aliases} />
            </Box>
          )}
        </>
      )}
    </>
  );
}
