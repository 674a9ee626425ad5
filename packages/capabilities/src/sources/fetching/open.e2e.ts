import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { scratch, snapshot } from "../../../../../test/support/scratch.ts";
import { capabilitiesWith, repository, skill, statuses } from "../../catalog.fixture.ts";

/** A HOME whose Git finds every GitHub repository in a scratch folder. */
function github(repositories) {
  const host = scratch();
  for (const [name, files] of Object.entries(repositories)) repository(files, join(host, `${name}.git`));
  return { HOME: scratch({ ".gitconfig": `[url "${host}/"]\n  insteadOf = https://github.com/\n` }) };
}

const serve = (fetch) => Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });

test("a GitHub source is named after its repository, and records its page", async () => {
  const env = github({ "acme/ponytail": { "ponytail-review/SKILL.md": skill("ponytail-review") } });
  const capabilities = capabilitiesWith(
    { "sources/p.json": { id: "p", type: "github", repository: "acme/ponytail", ref: "main" } },
    { env },
  );
  await capabilities.sync({ apply: true });
  const { provenance } = capabilities.catalog.get("ponytail-review");
  expect(provenance).toMatchObject({ type: "github", repository: "acme/ponytail", ref: "main" });
  expect(provenance.url).toBe(`https://github.com/acme/ponytail/tree/${provenance.commit}/ponytail-review`);
});

describe("another host, over HTTP", () => {
  const gitHost = (folder, seen = []) =>
    serve(async (request) => {
      seen.push(request.headers.get("authorization"));
      const advertise = request.method === "GET";
      const args = ["git", "upload-pack", "--stateless-rpc", ...(advertise ? ["--advertise-refs"] : []), folder];
      const { stdout } = Bun.spawnSync(args, { stdin: await request.bytes() });
      const body = advertise ? Buffer.concat([Buffer.from("001e# service=git-upload-pack\n0000"), stdout]) : stdout;
      return new Response(body, {
        headers: { "content-type": `application/x-git-upload-pack-${advertise ? "advertisement" : "result"}` },
      });
    });

  test("works alike, gets no GitHub token, and its own password is stored nowhere", async () => {
    const seen = [];
    using host = gitHost(repository({ "a/SKILL.md": skill("a") }).folder, seen);
    const url = `http://me:made-up-password@127.0.0.1:${host.port}/team/kit.git`;
    const capabilities = capabilitiesWith(
      { "sources/kit.json": { id: "kit", type: "git", url } },
      { env: { GITHUB_TOKEN: "made-up-token" } },
    );
    const report = await capabilities.sync({ apply: true });
    expect(statuses(report)).toEqual({ "kit-a": "new+" });
    expect(seen.join()).not.toContain(btoa("x-access-token:made-up-token"));
    const written = [report, snapshot(join(capabilities.root, "capabilities")), snapshot(capabilities.options.home)];
    expect(JSON.stringify(written)).not.toContain("made-up");
  });

  test("a host that wants a password fails at once, with the remedy", async () => {
    using host = serve(() => new Response("", { status: 401, headers: { "www-authenticate": "Basic" } }));
    const capabilities = capabilitiesWith({
      "sources/kit.json": { id: "kit", type: "git", url: `${host.url}kit.git` },
    });
    expect((await capabilities.sync()).sources[0].errors).toEqual([expect.stringContaining("give Git a credential")]);
  });
});

describe("a web catalogue", () => {
  const page = `<a href="https://github.com/acme/one/tree/main/a">1</a> github.com/acme/two.git https://GitHub.com/Acme/Three.
    <a href="https://github.com/topics/skills">t</a> https://notgithub.com/acme/four`;
  const network = { resolve: async () => ["127.0.0.1"], allows: (address) => address === "127.0.0.1" };
  const catalogue = (site, more) => ({
    id: "site",
    type: "web-catalog",
    url: `http://skills.test:${site.port}/`,
    ...more,
  });

  test("imports only what is allowed and not declared by itself", async () => {
    using site = serve(() => new Response(page));
    const env = github(
      Object.fromEntries(["one", "two", "three"].map((name) => [`acme/${name}`, { "a/SKILL.md": skill(name) }])),
    );
    const capabilities = capabilitiesWith({ "sources/site.json": catalogue(site) }, { env, network });
    expect(statuses(await capabilities.sync({ apply: true }))).toEqual({});

    capabilities.write({
      "sources/site.json": catalogue(site, { allowedRepositories: ["acme/one", "acme/two", "acme/four"] }),
      "sources/two.json": { id: "two", type: "github", repository: "acme/two", namespace: "own" },
    });
    const report = await capabilities.sync({ apply: true });
    expect(report.sources[0].links).toEqual([
      { repository: "acme/one", status: "allowed" },
      { repository: "Acme/Three", status: "not-allowed" },
      { repository: "acme/two", status: "owned", owner: "two" },
      { repository: "acme/four", status: "unlisted" },
    ]);
    expect(capabilities.ids()).toEqual(["one-a", "own-a"]);
    expect(capabilities.catalog.get("one-a").provenance).toMatchObject({
      type: "github",
      discoverySource: { type: "website" },
    });
  });

  test("must be on a public address", async () => {
    let requests = 0;
    using site = serve(() => new Response(`${requests++}`));
    const report = await capabilitiesWith({ "sources/site.json": catalogue(site, { url: site.url.href }) }).sync();
    expect([report.ok, requests]).toEqual([false, 0]);
  });
});
