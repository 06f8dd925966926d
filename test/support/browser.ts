import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Browser, chromium, type Page } from "playwright-core";
import which from "which";
import { until } from "./home.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** The system's Chromium: `XTA_CHROMIUM`, else the one on PATH. It can resolve no name, so it stays on loopback. */
export function launchBrowser() {
  const executablePath =
    process.env.XTA_CHROMIUM ?? NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error("Install Chromium, or set XTA_CHROMIUM to its path.");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** A tab with a profile of its own. `faults` collects script errors, policy violations and requests to other hosts. */
export async function newTab(browser: Browser, origin: string, options = {}) {
  const context = await browser.newContext({
    locale: "en-GB",
    timezoneId: "Asia/Shanghai",
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => new URL(request.url()).origin !== origin && faults.push(request.url()));
  return { page: await context.newPage(), faults };
}

export const signInLink = async (home): Promise<string> => (await home.json("console", "--print")).url;

/** Shows a page of a signed-in console, such as `week`. */
export const visit = (page: Page, address: string) => page.goto(`${page.url().split("#")[0]}#/${address}`);

/** What axe finds serious or critical on the page as it stands. */
export async function seriousFindings(page: Page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

/** Follows a sign-in link in a tab that already shows the console, and waits until the new session is the tab's. */
export async function signInAgain(page: Page, link: string) {
  const stored = () => page.evaluate(() => JSON.stringify({ ...sessionStorage }).match(/xta_\w+/)?.[0]);
  const before = await stored();
  await page.goto(link);
  await until("the new session", async () => (await stored()) !== before);
}
