import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { startWeb as startService, TOKEN } from "../../apps/web/src/service.fixture.ts";
import { afterTests } from "./cleanup.ts";
import { needs } from "./needs.ts";
import { minimalEnv, scratch, writeFiles } from "./scratch.ts";

const executablePath = ["chromium", "chromium-browser", "google-chrome"].map((name) => Bun.which(name)).find(Boolean);
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export const hasChromium = () => needs("Chromium", executablePath, "run scripts/test-tools/chromium.sh");

/**
 * The real `librarian web` on a scratch bundle, for `await using`. The bundle is a copy of the folder `bundle`, with
 * `files` ({path: text}) on top. `env` adds to a minimal environment, and `token: null` sets no AUTH_TOKEN.
 * Returns {url, root, home, token, env, api, stop}.
 */
export async function startWeb({ bundle, files = {}, env = {}, token = TOKEN, cwd = scratch() } = {}) {
  const root = env.BUNDLE_ROOT ?? scratch();
  if (bundle) cpSync(bundle, root, { recursive: true });
  writeFiles(root, files);
  const whole = minimalEnv({ BUNDLE_ROOT: root, ...(token === null && { AUTH_TOKEN: "" }), ...env });
  const service = await startService(whole, { token, cwd });
  return { ...service, root, token, env: whole, home: whole.LIBRARIAN_HOME ?? join(whole.HOME, ".librarian") };
}

let launching = null;

/** One Chromium serves every test, because a launch costs more than most pages do. */
function sharedBrowser() {
  launching ??= launchBrowser();
  return launching;
}

async function launchBrowser() {
  const browser = await chromium.launch({ executablePath, args: [...QUIET, "--disable-gpu"], env: minimalEnv() });
  browser.on("disconnected", () => {
    launching = null;
  });
  afterTests(() => browser.close());
  return browser;
}

/**
 * Opens a path in Chromium, for `await using`, with cookies, storage and a cache of its own.
 * Returns {page, faults, axe, shot}: Playwright's page; what must never happen (page errors, breaches of the content
 * security policy, dialogs, requests to any other origin, which are also blocked); the serious accessibility findings
 * on the page as it is; and a way to take a screenshot.
 */
export async function visit(
  web,
  path,
  { signedIn = Boolean(web.token), width = 1280, height = 860, dark = false, scale = 1 } = {},
) {
  const browser = await sharedBrowser();
  const page = await browser.newPage({
    baseURL: web.url,
    viewport: { width, height },
    deviceScaleFactor: scale,
    colorScheme: dark ? "dark" : "light",
  });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(`page error: ${error.stack ?? error.message}`));
  page.on(
    "console",
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  page.on("dialog", (dialog) => {
    if (dialog.type() !== "beforeunload") faults.push(`dialog: ${dialog.message()}`);
    dialog.accept();
  });
  await page.context().route(
    (url) => url.origin !== new URL(web.url).origin,
    (route) => {
      faults.push(`request: ${route.request().url()}`);
      route.abort();
    },
  );
  await page.goto(signedIn ? `${path}#token=${web.token}` : path);
  await settled(page);
  return {
    page,
    faults,
    axe: () => seriousFindings(page),
    shot: (file, options) => settled(page).then(() => page.screenshot({ path: file, ...options })),
    [Symbol.asyncDispose]: () => page.context().close(),
  };
}

/** The bytes of the PDF that Chromium prints for some HTML. `options` are those of Playwright's `page.pdf`. */
export async function printToPdf(html, options) {
  const browser = await sharedBrowser();
  await using page = await browser.newPage({ offline: true });
  await page.setContent(html);
  return await page.pdf(options);
}

/** Waits until a view is drawn and nothing on it is loading. */
export async function settled(page) {
  await page.locator("main").waitFor();
  await page.locator(".loading").first().waitFor({ state: "detached" });
  await page.evaluate(() => document.fonts.ready.then(() => new Promise(requestAnimationFrame)));
}

async function seriousFindings(page) {
  await settled(page);
  const hasAxe = await page.evaluate(() => "axe" in globalThis);
  if (!hasAxe) await page.evaluate(readFileSync(require.resolve("axe-core/axe.min.js"), "utf8"));
  const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false, resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
}
