// What a user stored with a release opens, whole, in every later one. Everything here goes through public interfaces.
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { commandLine, connect, librarian } from "./support/librarian.ts";
import { RELEASED_TOKEN, releasedHome } from "./support/released-home.ts";
import { scratch, snapshot } from "./support/scratch.ts";

/** `librarian web` on a home, for `await using`. `api(path, body?)` gives the JSON of a successful reply. */
async function serve({ env, home }) {
  const child = Bun.spawn(commandLine(["web"]), { env: { ...env, PORT: "0" }, cwd: home });
  const { value } = await child.stdout.getReader().read();
  const [url] = /http:\/\/[\w.]+:\d+/.exec(Buffer.from(value).toString());
  const headers = { authorization: `Bearer ${RELEASED_TOKEN}`, "content-type": "application/json" };
  return {
    async api(path, body) {
      const response = await fetch(`${url}/api${path}`, {
        headers,
        method: body ? "POST" : "GET",
        body: JSON.stringify(body),
      });
      expect([path, response.status]).toEqual([path, 200]);
      return response.json();
    },
    [Symbol.asyncDispose]() {
      child.kill();
      return child.exited;
    },
  };
}

describe("a home written by 0.1.0", () => {
  test("its notes, playbook, book and catalog are served, and no note changes", async () => {
    const { env, home, bundle } = releasedHome();
    const before = snapshot(bundle);
    await using mcp = await connect({ env });
    expect(await mcp.call("memory_search", { query: "battery" })).toContain("/inbox/buoy-7");
    expect(await mcp.call("memory_search", { query: "PostgreSQL" })).toMatch(/database\.md.*human-reviewed/s);
    const deploy = () => mcp.call("memory_search", { query: "Tuesdays" });
    expect(await deploy()).toMatch(/runbooks\/deploy\.md.*tidewatch/s);
    expect(await deploy()).not.toContain("Makefile");
    writeFileSync(`${home}/tidewatch/Makefile`, "deploy:\n");
    expect((await librarian(["status"], { env })).stdout).toContain("Makefile");

    const help = await mcp.call("librarian_help", { server: "tickets" });
    for (const text of ["Closes a ticket", "wants the numeric id", "Closing twice"]) expect(help).toContain(text);
    expect((await librarian(["books", "search", "neap"], { env })).stdout).toContain("smallest range");
    const skill = await mcp.call("librarian_load_capability", { id: "team-calibrate" });
    expect(skill).toMatch(/reviewed.*slack water/s);
    expect(skill).not.toContain("unreviewed");
    expect(snapshot(bundle)).toEqual(before);
  });

  test("its history, traces and activity are listed, and a change and a move can be undone", async () => {
    const released = releasedHome();
    await using web = await serve(released);
    expect((await web.api("/traces")).map(({ kind }) => kind)).toEqual(["update", "add"]);
    expect(JSON.stringify(await web.api("/activity"))).toContain("librarian_seed_playbook");
    const changes = await web.api("/history");
    expect(changes).toHaveLength(12);
    for (const { id } of changes) await web.api(`/change?id=${id}`);

    const [verified, corrected, moved] = await web.api("/history?path=/systems/database.md");
    for (const { id } of [verified, corrected, moved]) await web.api("/undo", { id });
    const files = snapshot(released.bundle);
    expect(files["/systems/database.md"]).toContain("PostgreSQL. See [the deploy window](/deploy.md)");
    expect(files["/deploy.md"]).toContain("Tuesdays");
    expect(files["/runbooks/deploy.md"]).toBeUndefined();
  });

  test("its pending proposal applies and its applied one rolls back, binary files included", async () => {
    const released = releasedHome();
    const { home, bundle } = released;
    await using web = await serve(released);
    const [pending, applied] = await web.api("/dreams");
    expect([pending.status, applied.status]).toEqual(["pending", "applied"]);
    await web.api(`/dreams/${pending.id}/approve`, { digest: pending.digest });
    expect(readFileSync(`${bundle}/moorings/chain.png`)).toEqual(readFileSync(`${home}/drafts/chain.png`));
    await web.api(`/dreams/${applied.id}/rollback`, {});
    expect(existsSync(`${bundle}/harbour`)).toBe(false);
  });

  test("its export imports as the same files", async () => {
    const released = releasedHome();
    const bundle = scratch();
    const env = { ...released.env, BUNDLE_ROOT: bundle };
    await librarian(["import", `${released.home}/export.json`], { env });
    await using web = await serve({ ...released, env });
    const [{ id }] = await web.api("/dreams");
    await web.api(`/dreams/${id}/approve`, {});
    const exported = (root) => Object.entries(snapshot(root)).filter(([path]) => !/\/(index|log)\.md$/.test(path));
    expect(exported(bundle)).toEqual(exported(released.bundle));
  });

  test("its registrations can be taken out again", async () => {
    const { env, home } = releasedHome();
    const { code } = await librarian(["integrate", "--remove"], { env });
    expect(code).toBe(0);
    expect(JSON.parse(readFileSync(`${home}/.cursor/mcp.json`, "utf8"))).toEqual({ mcpServers: {} });
    expect(existsSync(`${home}/.omp/agent/skills/librarian`)).toBe(false);
  });
});
