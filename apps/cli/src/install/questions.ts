import { constants } from "node:os";
import { resolve } from "node:path";
import * as prompts from "@clack/prompts";
import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { BACKENDS, type Backend, isAutomatic } from "@librarian/harness/backends";
import {
  type Answers,
  bundleFault,
  chosenModel,
  clientsWithoutHooks,
  clientTitle,
  foundClients,
  type Installation,
  inheritedModel,
  installedHarnesses,
  type Registrable,
} from "@librarian/install";
import type { App } from "../app.ts";
import { hasMeaning, MEANING_OFFER } from "../features/meaning.ts";
import { installedMemoryFiles } from "./import-installed.ts";
import { withTilde } from "./installation.ts";

export interface Choices extends Answers {
  clients: Registrable[];
  /** Undefined keeps what was agreed before. */
  hooks?: boolean;
  /** Whether to stage the clients' memory files. */
  import: boolean;
  embeddings: boolean;
  /** Whether past conversations are indexed, and whether they are learned from. Undefined keeps the setting. */
  conversations?: boolean;
  learn?: boolean;
}

const CONVERSATIONS_OFFER =
  "Make your past conversations in Claude Code, Codex, Hermes and OMP searchable? " +
  "They are indexed on this machine, with no model, and every client of Librarian can then search them.";
const LEARN_OFFER =
  "Also learn from them? A worker's model is shown a few excerpts, in up to three turns a day, " +
  "and proposes lessons for you to review.";

/** Fills in what the flags have not `given`: by asking if `ask`, else with the present settings or the defaults. */
export async function choose(
  app: App,
  installation: Installation,
  given: Partial<Choices>,
  ask: boolean,
): Promise<Choices> {
  const { settings } = app;
  const harnesses = installedHarnesses(installation);
  const stored = [...harnesses, "none" as const].find((name) => name === settings.LIBRARIAN_AGENT_BACKEND);
  const usual = stored ?? harnesses.find(isAutomatic);

  if (ask) prompts.intro("Librarian setup");
  const bundle = given.bundle ?? (ask ? await askBundle(app) : settings.BUNDLE_ROOT);
  const backend = given.backend ?? (ask && harnesses.length > 0 ? await askBackend(harnesses, usual ?? "none") : usual);
  const setting = async (part: "model" | "provider"): Promise<string> => {
    if (!backend || backend === "none" || !harnesses.includes(backend)) return "";
    if (!BACKENDS[backend].settingFor[part]) return "";
    const current = chosenModel(installation, backend)[part];
    if (!ask) return current;
    const inherited = (await inheritedModel(installation, backend))[part];
    const message = `Which ${part} should workers use? Empty follows ${BACKENDS[backend].title}${inherited ? ` (now ${inherited})` : ""}.`;
    return answered(await prompts.text({ message, initialValue: current, defaultValue: "" }));
  };
  const model = (given.model ?? (await setting("model"))).trim();
  const provider = (given.provider ?? (await setting("provider"))).trim();
  const clients = given.clients ?? (ask ? await askClients(foundClients(installation)) : []);
  const hooks =
    given.hooks ?? (ask ? await askHooks(clientsWithoutHooks(installation, clients).map(clientTitle)) : undefined);
  const wantsImport = given.import ?? (ask && (await askImport(app)));
  const embeddings =
    given.embeddings ??
    (ask && !(await hasMeaning(app)) && answered(await prompts.confirm({ message: MEANING_OFFER })));
  const conversations =
    given.conversations ?? (ask && !settings.LIBRARIAN_CONVERSATIONS ? await offer(CONVERSATIONS_OFFER) : undefined);
  const isIndexed = conversations ?? settings.LIBRARIAN_CONVERSATIONS;
  if (given.learn && !isIndexed) throw new UserError("Learning needs past conversations. Add --conversations.");
  const couldLearn = isIndexed && backend !== undefined && backend !== "none" && !settings.LIBRARIAN_LEARN;
  const learn = given.learn ?? (ask && couldLearn ? await offer(LEARN_OFFER) : undefined);
  if (ask) prompts.outro("Setting up");
  return { bundle, backend, model, provider, clients, hooks, import: wantsImport, embeddings, conversations, learn };
}

/** Offers something that is off. Enter declines, which changes nothing. */
async function offer(message: string): Promise<true | undefined> {
  return answered(await prompts.confirm({ message, initialValue: false })) || undefined;
}

async function askBundle(app: App): Promise<string> {
  const { BUNDLE_ROOT, HOME } = app.settings;
  const folderOf = (typed = "") => resolve(app.cwd, typed.trim().replace(/^~(?=\/|$)/, () => HOME) || BUNDLE_ROOT);
  const answer = await prompts.text({
    message: "Where should your notes live? A folder of Markdown that you already have is fine.",
    placeholder: withTilde(BUNDLE_ROOT, app),
    defaultValue: withTilde(BUNDLE_ROOT, app),
    validate: (typed) => bundleFault(folderOf(typed)),
  });
  return folderOf(answered(answer));
}

async function askBackend(harnesses: Backend[], initialValue: Backend | "none"): Promise<Backend | "none"> {
  const options = [
    ...harnesses.map((value) => ({
      value,
      label: BACKENDS[value].title,
      hint: isAutomatic(value) ? undefined : "spends your subscription's quota",
    })),
    { value: "none" as const, label: "None", hint: "no dreams; other clients get passages instead of answers" },
  ];
  const message = "Which harness should run scheduled dreams, and answer for your other clients?";
  return answered(await prompts.select<Backend | "none">({ message, options, initialValue }));
}

async function askClients(found: Registrable[]): Promise<Registrable[]> {
  if (found.length === 0) return [];
  const options = found.map((value) => ({ value, label: clientTitle(value) }));
  const message = "Register with these clients too?";
  return answered(await prompts.multiselect<Registrable>({ message, options, initialValues: found, required: false }));
}

/** A no changes nothing, so the hooks that other clients already have stay. */
async function askHooks(titles: string[]): Promise<true | undefined> {
  if (titles.length === 0) return undefined;
  const message =
    `Should your notes reach ${new Intl.ListFormat("en").format(titles)} unasked? ` +
    "This adds hooks, and lets Librarian's reading tools and memory_add run without a prompt.";
  return answered(await prompts.confirm({ message })) || undefined;
}

async function askImport(app: App): Promise<boolean> {
  const { length } = installedMemoryFiles(app);
  if (length === 0) return false;
  const message = `Your clients keep ${plural(length, "memory file")}. Stage a copy in Librarian, for you to review?`;
  return answered(await prompts.confirm({ message }));
}

function answered<Answer>(answer: Answer): Exclude<Answer, symbol> {
  if (!prompts.isCancel(answer)) return answer as Exclude<Answer, symbol>;
  // A prompt reads Ctrl-C as a key, so no signal arrives.
  prompts.cancel("Nothing has changed.");
  process.exit(128 + constants.signals.SIGINT);
}
