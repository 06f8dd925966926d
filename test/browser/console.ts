import { afterAll, expect } from "vitest";
import { launchBrowser, newTab, signInLink } from "../support/browser.ts";
import { Home } from "../support/home.ts";

export const browser = await launchBrowser();
afterAll(() => browser.close());

export const run = (command, more = {}) => [{ type: "command", command, ...more }];
export const ask = (prompt) => [{ type: "prompt", prompt }];

/** A real `xta up` with these automations, and its console signed in. Any fault of the page fails the test at its end. */
export async function openConsole(automations = {}, options = {}) {
  const home = new Home();
  home.save(automations);
  await home.up();
  const { page, faults } = await newTab(browser, home.url, options);
  await page.goto(await signInLink(home));
  await page.getByRole("navigation").waitFor();
  return {
    home,
    page,
    button: (name, within = page) => within.getByRole("button", { name, exact: true }),
    field: (label, within = page) => within.getByLabel(label, { exact: true }),
    /** Waits until the text shows. */
    see: (text, within = page) => within.getByText(text).first().waitFor(),
    /** The entries of automations.json, each with its event. */
    saved: () =>
      Object.entries(JSON.parse(home.read(home.place.file)).automations).flatMap(([event, entries]) =>
        entries.map((entry) => ({ event, ...entry })),
      ),
    async [Symbol.asyncDispose]() {
      await page.context().close();
      await home[Symbol.asyncDispose]();
      expect(faults).toEqual([]);
    },
  };
}

export const eventually = (probe) => expect.poll(probe, { timeout: 20_000 });
