import { appendFileSync, readFileSync } from "node:fs";
import { type Corpus, placeOf } from "./corpus.ts";
import { timed } from "./figure.ts";
import { run } from "./install.ts";
import type { Entrant } from "./measure.ts";
import { Session } from "./session.ts";
import type { WindowsCost, WindowsResult } from "./types.ts";

const WINDOWS = 12;
const CHECKED_OUT = 2000;
const MARK = "zzcheckedout";
/** Longer than any pause after which a server goes on with a change. */
const SETTLE_MS = 4000;

/** Changes the bundle from outside the servers, and returns the processor time that this took Librarian, in ms. */
type Change = () => Promise<number>;

/** What a large change costs one server, and twelve on the same bundle. Each then answers a search. */
export async function measureWindows(entrant: Entrant, corpus: Corpus): Promise<WindowsResult[]> {
  console.error(`  librarian: one window and ${WINDOWS}`);
  const { command, env } = entrant.server;
  const root = env.BUNDLE_ROOT ?? "";
  const git = (...args: string[]): Promise<string> =>
    run(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
      cwd: root,
      env,
    });
  const changed = Math.min(CHECKED_OUT, corpus.size - 2);
  await git("init", "--initial-branch=plain");
  await git("add", "*.md");
  await git("commit", "--message=Plain");
  await git("checkout", "-b", "marked");
  for (let number = 0; number < changed; number++) appendFileSync(root + placeOf(number).path, `\n${MARK}\n`);
  await git("commit", "--all", "--message=Marked");

  const checkout: Change = async () => {
    await git("checkout", "marked");
    return 0;
  };
  let forgotten = corpus.size;
  const forget: Change = async () => {
    forgotten--;
    const forgetting = [...command.slice(0, -1), "forget", placeOf(forgotten).path, "--yes"];
    const child = Bun.spawn(forgetting, { env, cwd: env.HOME, stdout: "ignore" });
    if ((await child.exited) !== 0) throw new Error("`librarian forget` failed");
    return Number(child.resourceUsage()?.cpuTime.total) / 1000;
  };
  const checkoutCost = async (windows: number): Promise<WindowsCost> => {
    await git("checkout", "plain");
    return costOf(checkout, windows, entrant);
  };
  const { size } = corpus;
  return [
    {
      size,
      change: `\`git checkout\` of ${changed.toLocaleString("en")} files`,
      one: await checkoutCost(1),
      twelve: await checkoutCost(WINDOWS),
    },
    { size, change: "`forget`", one: await costOf(forget, 1, entrant), twelve: await costOf(forget, WINDOWS, entrant) },
  ];
}

async function costOf(change: Change, windows: number, { server, search, cap }: Entrant): Promise<WindowsCost> {
  await using open = new AsyncDisposableStack();
  const sessions: Session[] = [];
  while (sessions.length < windows) {
    const session = open.use(await Session.open(server, cap));
    await session.call(search(MARK));
    sessions.push(session);
  }
  await Bun.sleep(SETTLE_MS);
  const before = await processorMs(sessions);
  const ownMs = await change();
  const searches = await Promise.all(sessions.map((session) => timed(() => session.call(search(MARK)))));
  if (!searches.every(([answer]) => answer.startsWith("1. "))) throw new Error("a search missed the change");
  await Bun.sleep(SETTLE_MS);
  const after = await processorMs(sessions);
  return { processorMs: after - before + ownMs, longestWaitMs: Math.max(...searches.map(([, ms]) => ms)) };
}

/** The processor time that the servers have used so far. Linux's `ps` would round it to seconds. */
async function processorMs(sessions: Session[]): Promise<number> {
  let seconds = 0;
  for (const { pid } of sessions) {
    if (process.platform === "linux") {
      const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8")
        .replace(/^.*\) /s, "")
        .split(" ")
        .slice(11);
      seconds += (Number(user) + Number(system)) / 100;
    } else {
      const time = await run(["ps", "-o", "time=", "-p", String(pid)]);
      seconds += time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
    }
  }
  return seconds * 1000;
}
