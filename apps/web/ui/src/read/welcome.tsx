import { Plug } from "lucide-preact";
import { commandOf } from "../kit/format.ts";
import { Empty, Snippet, useSession } from "../kit/index.ts";
import { NewNote } from "./actions/new-note.tsx";

/** What an empty memory shows: how to write a note or connect an agent. */
export function Welcome() {
  const { installRoot } = useSession();
  // This service has its own port, so a second one needs another.
  const freePort = Number(location.port || 3800) + 1;
  const command = (program: string): string => commandOf(installRoot, program);
  return (
    <div class="welcome">
      <Empty icon={Plug} title="Nothing is remembered yet">
        <p>Write a first note, or connect an agent. What it learns will appear here, as Markdown files that you own.</p>
        <NewNote primary />
      </Empty>
      <ol>
        <li>
          <h3>Connect your agent</h3>
          <p>This finds the MCP clients on this machine and registers Librarian with them.</p>
          <Snippet text={`${command("scripts/librarian")} setup`} />
          <p>Or give any MCP client this command as a stdio server.</p>
          <Snippet text={`${command("scripts/librarian")} mcp`} />
        </li>
        <li>
          <h3>Tell it something worth keeping</h3>
          <Snippet text="Remember that we deploy from main, and never on a Friday." />
        </li>
        <li>
          <h3>Or start from notes that you have</h3>
          <p>
            <a href="/dreams?new=import">Import an export</a>, or look around an example memory first.
          </p>
          <Snippet text={`PORT=${freePort} ${command("start.sh")} --example`} />
        </li>
      </ol>
    </div>
  );
}
