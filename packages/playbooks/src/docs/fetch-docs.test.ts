import { expect, test } from "bun:test";
import { openPlaybooks } from "../playbooks.fixture.ts";
import { readable } from "./readable.ts";

const HTML = `<!doctype html><title>Skipped</title><nav>Menu</nav><main><h1>Send &amp; receive</h1>
<script>evil()</script><p>Call <code>send</code>, see <a href="/auth">auth</a>.<ul><li>One<li>Two</ul>
<pre><code>if (a &lt; b)\n  go()</code></pre><table><tr><th>Name<th>Type<tr><td>to<td>string</table></main><footer>Legal</footer>`;

// Every name resolves to the test's own server on loopback.
function docsSite(allows = () => true) {
  const requests = [];
  const answers = {
    "/": () => new Response(HTML, { headers: { "content-type": "text/html" } }),
    "/long": () => new Response("line of text\n".repeat(9000)),
    "/pdf": () => new Response("%PDF", { headers: { "content-type": "application/pdf" } }),
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      requests.push(request.url);
      return answers[new URL(request.url).pathname]?.() ?? new Response("no", { status: 404 });
    },
  });
  const fixture = openPlaybooks({ network: { resolve: async () => ["127.0.0.1"], allows } });
  return {
    requests,
    clock: fixture.clock,
    at: (host, path = "/") => `http://${host}.test:${server.port}${path}`,
    fetch: (request, waitMs = 60_000) => fixture.playbooks.fetchDocs(request, waitMs),
    [Symbol.asyncDispose]: () => Promise.all([server.stop(true), fixture[Symbol.asyncDispose]()]),
  };
}

test("a page becomes readable text, cached for seven days", async () => {
  await using site = docsSite();
  const url = site.at("docs");
  const text = await site.fetch({ url });
  expect(text.slice(text.indexOf("\n") + 1).split("\n\n")).toEqual([
    "# Send & receive",
    `Call \`send\`, see auth <${url}auth>.`,
    "- One\n- Two",
    "```\nif (a < b)\n  go()\n```",
    "| Name | Type |\n| to | string |",
  ]);
  site.clock.now = new Date("2026-03-08T11:59:00Z");
  expect(await site.fetch({ url: `${url}#part` })).toBe(text);
  expect(site.requests).toHaveLength(1);
  site.clock.now = new Date("2026-03-08T12:00:00Z");
  expect(await site.fetch({ url })).toContain("fetched 2026-03-08");
});

test("long pages are cut and continued, and one failure spoils no other page", async () => {
  await using site = docsSite();
  const url = site.at("a", "/long");
  const first = await site.fetch({ url });
  expect(first.length).toBeWithin(9_000, 10_000);
  const offset = Number(/offset (\d+)/.exec(first)[1]);
  expect(await site.fetch({ url, offset, max_chars: 13 })).toContain(
    `\nline of text\n\n[Characters ${offset} to ${offset + 13}`,
  );
  const extra_urls = [site.at("b", "/long"), site.at("c", "/gone"), site.at("d", "/pdf"), site.at("e")];
  const all = await site.fetch({ url, extra_urls, max_chars: 50_000 });
  expect(all.length).toBeWithin(30_000, 40_000);
  expect(all).toMatch(/HTTP 404.*librarian_add_book.*# Send/s);
});

test("the guard, the pace for one host and the hourly limit hold", async () => {
  await using guarded = docsSite(() => false);
  await expect(guarded.fetch({ url: guarded.at("docs") })).rejects.toThrow("not a public address");
  expect(guarded.requests).toEqual([]);
  await using site = docsSite();
  await site.fetch({ url: site.at("0x") });
  await expect(site.fetch({ url: site.at("0x", "/long") }, 500)).rejects.toThrow("before its turn");
  for (let host = 1; host < 50; host++) await site.fetch({ url: site.at(`${host}x`) });
  await expect(site.fetch({ url: site.at("more") })).rejects.toThrow("50 pages");
  await expect(site.fetch({ url: site.at("0x"), extra_urls: Array(17).fill("") })).rejects.toThrow("at most 16");
  expect(await site.fetch({ url: site.at("0x") })).toContain("# Send");
});

test("a folding section keeps its title, and a row of paragraphs stays one row", () => {
  const html =
    "<h3><button>Limits</button></h3><table><tr><td><p>id</p></td><td><p>One.</p><p>Two.</p></td></tr></table>";
  const headers = new Headers({ "content-type": "text/html" });
  expect(readable({ url: "http://docs.test/", headers, body: Buffer.from(html) })).toBe(
    "### Limits\n\n| id | One. Two. |",
  );
});
