import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../../../test/support/needs.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { isPublicAddress } from "./address.ts";
import { fetchPublic, textOf } from "./fetch.ts";

// Every name and address below leads to the test's own loopback server, so a broken guard reaches nothing else.
function site(answer, tls) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls,
    fetch(request) {
      requests.push({ url: request.url, headers: Object.fromEntries(request.headers) });
      return answer(new URL(request.url));
    },
  });
  const at = (host, path = "/") => `${tls ? "https" : "http"}://${host}:${server.port}${path}`;
  return { requests, at, [Symbol.dispose]: () => server.stop(true) };
}

/** One spelling of the loopback address stands for a public address, and the other for a private one. */
const PUBLIC = "127.0.0.1";
const PRIVATE = "::ffff:127.0.0.1";
const network = {
  resolve: async (host) => ({ "inner.test": [PRIVATE], "mixed.test": [PUBLIC, PRIVATE] })[host] ?? [PUBLIC],
  allows: (address) => address === PUBLIC,
};
const redirect = (location) => new Response(null, { status: 302, headers: { location } });

test("only ordinary internet addresses are public", () => {
  const special = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.168.1.1 192.0.2.1 198.18.0.1
    224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fc00::1 fe80::1
    fec0::1 ff02::1 nonsense`.split(/\s+/);
  expect(special.filter(isPublicAddress)).toEqual([]);
  const ordinary = ["93.184.216.34", "::ffff:93.184.216.34", "64:ff9b::5db8:d822", "2606:2800:220:1::1"];
  expect(ordinary.filter(isPublicAddress)).toEqual(ordinary);
});

test("loopback is refused in every spelling, before anything is sent", async () => {
  using server = site(() => new Response("secret"));
  const real = { resolve: async () => ["127.0.0.1"], allows: isPublicAddress };
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "LOCALHOST.", "docs.test"]) {
    await expect(fetchPublic(server.at(host), { network: real })).rejects.toThrow("not a public address");
  }
  await expect(fetchPublic(server.at("127.0.0.1"))).rejects.toThrow("not a public address");
  await expect(fetchPublic(server.at("mixed.test"), { network })).rejects.toThrow("not a public address");
  await expect(fetchPublic(server.at("me:pw@docs.test"), { network })).rejects.toThrow("user name or password");
  await expect(fetchPublic(`file://${import.meta.path}`, { network })).rejects.toThrow("not a web address");
  expect(server.requests).toEqual([]);
});

test("the connection goes to the address that was checked, under the page's own name", async () => {
  using server = site(() => new Response("hello"));
  const answers = [[PUBLIC], [PRIVATE]];
  const page = await fetchPublic(server.at("docs.test"), {
    network: { ...network, resolve: async () => answers.shift() },
  });
  expect(textOf(page)).toBe("hello");
  expect(answers).toHaveLength(1);
  expect(server.requests.map((request) => request.url)).toEqual([server.at("docs.test")]);
});

test("every hop is checked, five at most, and headers stay with the first origin", async () => {
  using server = site(({ pathname }) => {
    const step = pathname.slice(1);
    if (step.endsWith(".test")) return redirect(server.at(step, "/0"));
    return step === "0" ? new Response("end") : redirect(`/${step - 1}`);
  });
  const get = (path) => fetchPublic(server.at("docs.test", path), { network, headers: { authorization: "mine" } });
  expect((await get("/other.test")).url).toBe(server.at("other.test", "/0"));
  expect(server.requests.map((request) => request.headers.authorization)).toEqual(["mine", undefined]);
  await expect(get("/inner.test")).rejects.toThrow("inner.test is not a public address");
  expect(server.requests).toHaveLength(3);
  expect(textOf(await get("/5"))).toBe("end");
  await expect(get("/6")).rejects.toThrow("more than 5 times");
});

test("the size limit holds, after decompression too", async () => {
  using server = site(({ pathname, search }) => {
    const body = Buffer.alloc(5 * 2 ** 20 + Number(pathname.slice(1)), "a");
    return search ? new Response(Bun.gzipSync(body), { headers: { "content-encoding": "gzip" } }) : new Response(body);
  });
  for (const zipped of ["", "?gzip"]) {
    expect((await fetchPublic(server.at("docs.test", `/0${zipped}`), { network })).body.length).toBe(5 * 2 ** 20);
    await expect(fetchPublic(server.at("docs.test", `/1${zipped}`), { network })).rejects.toThrow("larger than 5 MiB");
  }
});

test("a silent server and a silent resolver time out", async () => {
  const never = () => new Promise(() => {});
  using server = site(never);
  for (const slow of [network, { ...network, resolve: never }]) {
    await expect(fetchPublic(server.at("docs.test"), { network: slow, timeoutMs: 50 })).rejects.toThrow(
      "within 0.05 s",
    );
  }
});

test("text is decoded by its declared character set", () => {
  const body = Buffer.from('<meta charset="iso-8859-1">café', "latin1");
  expect(textOf({ headers: new Headers(), body })).toEndWith("café");
  const unknown = new Headers({ "content-type": "text/plain; charset=nonsense" });
  expect(textOf({ headers: unknown, body: Buffer.from("café") })).toBe("café");
});

test.if(needs("openssl", Bun.which("openssl"), "install it"))("a certificate must match the name", async () => {
  const cwd = scratch();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert";
  const subject = ["-subj", "/CN=docs.test", "-addext", "subjectAltName=DNS:docs.test,IP:127.0.0.1"];
  Bun.spawnSync(["openssl", ...request.split(" "), ...subject], { cwd });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name), "utf8"));
  using server = site(() => new Response("safe"), { key, cert });
  expect(textOf(await fetchPublic(server.at("docs.test"), { network, ca: cert }))).toBe("safe");
  await expect(fetchPublic(server.at("other.test"), { network, ca: cert })).rejects.toThrow("ALTNAME");
  await expect(fetchPublic(server.at("docs.test"), { network })).rejects.toThrow("CERT");
  expect(server.requests).toHaveLength(1);
});
