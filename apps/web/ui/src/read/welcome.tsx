import { Plug } from "lucide-preact";
import { Empty, Snippet, useSession } from "../kit/index.ts";

/** What an empty memory shows: how to connect an agent. */
export function Welcome() {
  const { installRoot } = useSession();
  const command = (program: string): string => {
    const path = `${installRoot}/${program}`;
    return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  };
  return (
    <div class="welcome">
      <Empty icon={Plug} title="Nothing is remembered yet">
        <p>Connect an agent. What it learns will appear here, as Markdown files that you own.</p>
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
          <Snippet text={`${command("start.sh")} --example`} />
        </li>
      </ol>
    </div>
  );
}
