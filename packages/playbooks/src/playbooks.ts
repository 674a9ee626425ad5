import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { KnowledgeBase } from "@librarian/bundle";
import { type Proposal, propose } from "@librarian/bundle/proposals";
import type { Machine } from "@librarian/clients";
import type { Network } from "@librarian/net/fetch";
import type { MeaningSource } from "@librarian/search";
import { Cache } from "./cache.ts";
import { type Confirmation, ConfirmationGate } from "./confirmation.ts";
import { Corrections } from "./corrections.ts";
import type { Docs, DocsRequest } from "./docs/fetch-docs.ts";
import { clipBytes } from "./help/budget.ts";
import { serverDirectory } from "./help/directory.ts";
import { ownPlaybook } from "./help/guide.ts";
import onboarding from "./help/onboarding.md" with { type: "text" };
import { overview } from "./help/overview.ts";
import { topicPage } from "./help/topic.ts";
import { type ManifestRequest, manifestDiff, planRestore, planWrite } from "./manifest/plans.ts";
import { clientName, isOwnName, nameKey, similarNames } from "./names.ts";
import { planCompaction } from "./notes/compaction.ts";
import { fileNote, type NoteRequest } from "./notes/filing.ts";
import { type ClientConfigs, readConfigs, uniqueName } from "./probing/configured.ts";
import { ProbeFailures } from "./probing/failures.ts";
import { storedName, withoutNamesakes } from "./probing/namesakes.ts";
import { type Refreshed, Refresher } from "./probing/refresh.ts";
import { listServers, withStatus } from "./probing/status.ts";
import { ToolSearch } from "./search.ts";
import { type Reader, ServerStore } from "./server-store.ts";
import { planRemoval, planSeeds, type Seed } from "./tools/seed.ts";
import type { ListedServer } from "./types.ts";
import { detailOf, type ServerDetail, type ServerSummary, summarize } from "./view.ts";

export interface PlaybooksOptions {
  kb: KnowledgeBase;
  /** The bundle together with the team's notes, for a caller who works in a folder. */
  notesAt?(folder: string): Promise<Reader>;
  /** Where clients' configs are, and the environment that their servers start in. */
  machine: Omit<Machine, "project">;
  /** Who changes are attributed to. */
  actor: string;
  /** For one server, from launch to its last page of tools. */
  probeTimeoutMs: number;
  meaning?: MeaningSource;
  network?: Network;
}

/**
 * The playbook toolset. Its answers are text for a model or a person to read; a mistake is a `UserError`.
 * `project` is the folder that the caller works in, whose own MCP configs and team playbooks count too.
 */
export class Playbooks {
  readonly #store: ServerStore;
  readonly #gate: ConfirmationGate;
  readonly #failures: ProbeFailures;
  readonly #refresher: Refresher;
  #search?: ToolSearch;
  #docs?: Docs;

  constructor(private readonly options: PlaybooksOptions) {
    const { kb, actor, machine, probeTimeoutMs } = options;
    this.#store = this.#storeOf(actor);
    this.#gate = new ConfirmationGate(kb.now);
    this.#failures = new ProbeFailures(kb);
    this.#refresher = new Refresher(this.#store, this.#failures, {
      timeoutMs: probeTimeoutMs,
      environment: machine.env,
    });
  }

  /** The steps by which an agent indexes its servers. */
  onboarding(): string {
    return onboarding.trim();
  }

  /** Every server that the bundle holds or a client runs. */
  async servers(project?: string): Promise<ListedServer[]> {
    return listServers(await this.#store.servers(await this.#reader(project)), this.#configs(project), this.#failures);
  }

  /** One server that the bundle holds or a client lists. */
  async server(name: string, project?: string): Promise<ListedServer> {
    const configs = this.#configs(project);
    const configured = configs.servers.get(nameKey(name));
    const server =
      (await this.#store.server(await storedName(this.#store, name, configs), await this.#reader(project))) ??
      (configured && { name: configured.name, notes: [] });
    if (server) return withStatus(server, configs, this.#failures);
    const names = (await this.servers(project)).map((known) => known.name);
    const similar = similarNames(name, names);
    const remedy =
      similar.length > 0 ? `Did you mean ${similar.join(" or ")}?` : "librarian_list shows the known ones.";
    const advice = [configs.whereElse(name), remedy].filter(Boolean).join(" ");
    throw new UserError(`There is no server named ${JSON.stringify(clipBytes(name, 200))}. ${advice}`, "not-found");
  }

  /** What `list` says, as data. */
  async summaries(category?: string, project?: string): Promise<ServerSummary[]> {
    const all = (await this.servers(project)).map(summarize);
    return all.filter((server) => !category || nameKey(server.category) === nameKey(category));
  }

  /** What `help` says, as data. */
  async detail(name: string): Promise<ServerDetail> {
    return detailOf(await this.server(name));
  }

  async list(category?: string, project?: string): Promise<string> {
    return serverDirectory(await this.servers(project), category);
  }

  /** A server's overview, which fits one result, or one topic in full. */
  async help(name: string, topic?: string, project?: string): Promise<string> {
    const wanted = topic?.trim();
    // The format is asked for before a new server's first manifest, when nothing knows its name yet.
    const server = isOwnName(name) || wanted === "manifest_schema" ? ownPlaybook() : await this.server(name, project);
    return wanted ? topicPage(server, wanted) : overview(server);
  }

  async search(query: string, limit?: number, project?: string): Promise<string> {
    this.#search ??= new ToolSearch(this.options.meaning);
    const stored = await this.#store.servers(await this.#reader(project));
    const hasNamesakes = stored.some((server) => clientName(server) !== server.name);
    return this.#search.search(hasNamesakes ? withoutNamesakes(stored, this.#configs(project)) : stored, query, limit);
  }

  async note(request: NoteRequest, project?: string): Promise<string> {
    return fileNote(this.#store, { ...request, server: await this.#storedName(request.server, project) });
  }

  /** Edits that are attributed to `person`. */
  correctionsBy(person: string): Corrections {
    return new Corrections(this.#storeOf(person));
  }

  /** Probes one server or all. With `waitMs` it returns by then, while the probes go on. */
  async refresh(name?: string, { project, waitMs }: { project?: string; waitMs?: number } = {}): Promise<Refreshed> {
    const { servers, problems, whereElse } = this.#configs(project);
    if (!name?.trim()) return this.#refresher.refresh([...servers.values()], problems, waitMs);
    if (isOwnName(name)) throw new UserError("Librarian does not probe itself. Name another server, or none for all.");
    const configured = servers.get(nameKey(name)) ?? [...servers.values()].find((one) => uniqueName(one) === name);
    if (configured) return this.#refresher.refresh([configured], [], waitMs);
    const server = await this.server(name);
    const elsewhere = server.list?.probedIn ? server.problem : whereElse(name);
    if (elsewhere) throw new UserError(`${server.name} cannot be probed here. ${elsewhere}`);
    throw new UserError(
      `No client's config lists ${server.name}, so it cannot be probed. Update it with librarian_seed_playbook.`,
    );
  }

  /** A new entry is written at once. Replacing one takes `overwrite` and a confirmation. */
  async seed({ overwrite, ...seed }: Seed & { overwrite?: boolean }, confirmation: Confirmation = {}): Promise<string> {
    return this.#gate.previewOrCommit("librarian_seed_playbook", { ...seed, overwrite }, confirmation, async () => {
      const { name, list } = await this.#store.serverOrNew(seed.server);
      if (list && !overwrite) {
        const held = `${name} already has a ${list.source} list of ${plural(list.tools.length, "tool")}`;
        throw new UserError(`${held}. To replace it, pass overwrite=true.`, "conflict");
      }
      const plan = await planSeeds(this.#store, [seed]);
      return plan.replaces ? plan : plan.commit();
    });
  }

  seedBatch(seeds: Seed[], confirmation: Confirmation = {}): Promise<string> {
    return this.#gate.previewOrCommit("librarian_seed_batch", seeds, confirmation, () => planSeeds(this.#store, seeds));
  }

  removeSeed(name: string, confirmation: Confirmation = {}, project?: string): Promise<string> {
    return this.#gate.previewOrCommit("librarian_seed_remove", nameKey(name), confirmation, async () => {
      const server = await this.server(name, project);
      return planRemoval(this.#store, server, server.clients);
    });
  }

  writeManifest(request: ManifestRequest, confirmation: Confirmation = {}, project?: string): Promise<string> {
    return this.#gate.previewOrCommit("librarian_manifest_write", request, confirmation, async () =>
      planWrite(this.#store, { ...request, server: await this.#storedName(request.server, project) }),
    );
  }

  async manifestDiff(name: string, project?: string): Promise<string> {
    return manifestDiff(this.#store, await this.#store.serverOrNew(await this.#storedName(name, project)));
  }

  restoreManifest(name: string, confirmation: Confirmation = {}, project?: string): Promise<string> {
    return this.#gate.previewOrCommit("librarian_manifest_restore", nameKey(name), confirmation, async () =>
      planRestore(this.#store, await this.#store.serverOrNew(await this.#storedName(name, project))),
    );
  }

  /** Public pages as text, within `waitMs`. */
  async fetchDocs(request: DocsRequest, waitMs: number): Promise<string> {
    const { kb, network, machine } = this.options;
    const { Docs } = await import("./docs/fetch-docs.ts");
    this.#docs ??= new Docs({ cache: new Cache(kb, "docs"), now: kb.now, network, environment: machine.env });
    return this.#docs.fetch(request, waitMs);
  }

  /** Proposes to drop a server's duplicate and superseded notes. Undefined when it has none. */
  async compact(name: string): Promise<Proposal | undefined> {
    const server = await this.server(name);
    const plan = {
      kind: "compact",
      instruction: `Compact the notes on ${server.name}`,
      ...planCompaction(server),
    } as const;
    return plan.edits.length > 0 ? propose(this.options.kb, plan) : undefined;
  }

  /** Ends the probes under way. */
  close(): Promise<void> {
    return this.#refresher.close();
  }

  async #reader(project: string | undefined): Promise<Reader | undefined> {
    return project === undefined ? undefined : this.options.notesAt?.(project);
  }

  #storeOf(actor: string): ServerStore {
    return new ServerStore(this.options.kb, actor, (name) => this.#configs(undefined).servers.has(nameKey(name)));
  }

  #storedName(name: string, project: string | undefined): Promise<string> {
    return storedName(this.#store, name, this.#configs(project));
  }

  #configs(project: string | undefined): ClientConfigs {
    return readConfigs({ ...this.options.machine, project });
  }
}
