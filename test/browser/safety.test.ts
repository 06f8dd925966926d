import { once } from "node:events";
import { createServer, get } from "node:http";
import { expect, test } from "vitest";
import { newTab, signInAgain, signInLink, visit } from "../support/browser.ts";
import { remoteLink } from "../support/showcase.ts";
import { ask, browser, eventually, openConsole, run } from "./console.ts";

const MARKUP = '<img src="x" onerror="alert(1)"><b id="injected">bold</b>';

test("markup in names, prompts, events, output and imported text stays text", async () => {
  await using ui = await openConsole({
    LabelAdd: [{ id: "a", name: MARKUP, actions: run('echo "$XIANTONG_LABEL"') }],
    SchedulerTick: [{ id: "b", name: MARKUP, cron: "0 9 * * *", actions: ask(MARKUP) }],
  });
  const { page, home } = ui;
  await home.emit("LabelAdd", { label: MARKUP });
  await home.runOf("a");
  const staysText = async (where) => {
    await page.locator(where).filter({ hasText: MARKUP }).first().waitFor();
    expect(await page.locator("img, #injected").count()).toBe(0);
  };
  for (const [address, where] of [
    ["automations", ".item"],
    ["automations/a", ".stage pre"],
    ["automations/b", "pre"],
    ["week", ".lane"],
    ["why", ".entry"],
    ["share", ".check"],
  ]) {
    await visit(page, address);
    await staysText(where);
  }
  await visit(page, "share/import");
  await ui
    .field("Paste it here")
    .fill(JSON.stringify({ name: MARKUP, prompt: MARKUP, scheduleType: "recurring", rrule: "FREQ=DAILY" }));
  await staysText("pre");
});

test("the page's policy stops an inline script, and the tests would notice a violation", async () => {
  await using ui = await openConsole();
  const { page, faults } = await newTab(browser, ui.home.url);
  await page.goto(ui.home.url);
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement("script"), { text: "ran = true" })),
  );
  await eventually(() => faults).toEqual([expect.stringContaining("Content Security Policy")]);
  expect(await page.evaluate(() => "ran" in globalThis)).toBe(false);
});

test("a link signs in once, and leaves no secret in the address or the history", async () => {
  await using ui = await openConsole();
  const link = await signInLink(ui.home);
  const { page } = await newTab(browser, ui.home.url);
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));
  await page.goto(link);
  await ui.see("No automations yet", page);
  await page.reload();
  await ui.see("No automations yet", page);
  const { token } = JSON.parse(await page.evaluate(() => Object.values(sessionStorage)[0]));
  const entries = await page.evaluate(() => navigation.entries().map(({ url }) => url));
  expect(entries).toEqual([`${ui.home.url}/#/`]);
  expect(urls.filter((url) => url.includes(token))).toEqual([]);
  expect(await page.evaluate(() => localStorage.length + document.cookie.length)).toBe(0);

  const second = (await newTab(browser, ui.home.url)).page;
  await second.goto(link);
  await ui.see("That link was used already", second);
  await ui.see("xta console", second);
});

test("another site's page and a foreign Host are refused, even with a token", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", actions: run("echo x") }] });
  const { home } = ui;
  const { token } = await home.client.call("createToken", { scope: "emit" });
  const site = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  await once(site, "listening");
  const { page } = await newTab(browser, home.url);
  await page.goto(`http://127.0.0.1:${site.address().port}`);
  const post = ([url, token]) =>
    fetch(`${url}/v1/workspaces/default/events`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: '{"type": "LabelAdd", "data": {"label": "x"}}',
    }).then(
      ({ status }) => status,
      () => "refused",
    );
  expect(await page.evaluate(post, [home.url, token])).toBe("refused");
  site.close().closeAllConnections();
  for (const headers of [{ host: "elsewhere.example" }, { origin: "http://elsewhere.example" }]) {
    const [response] = await once(get(home.url, { headers }), "response");
    expect(response.resume().statusCode).toBe(403);
  }
  expect(await home.history()).toEqual([]);
  expect(await ui.page.evaluate(post, [home.url, token])).toBe(202);
});

test("with the service down the page says so, keeps what was typed, and carries on afterwards", async () => {
  await using ui = await openConsole();
  const { page, home, field, see } = ui;
  await visit(page, "new");
  await home.stop();
  await field("Prompt").fill("Typed during the outage");
  await see("The service cannot be reached.");
  await ui.button("Save").click();
  await see("The service did not confirm it");
  await home.up();
  await page.getByText("The service cannot be reached.").waitFor({ state: "detached" });
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  await see("your unsaved changes");
  await ui.button("Save").click();
  await eventually(() => ui.saved()[0]?.actions).toEqual(ask("Typed during the outage"));
});

test("an ended session says what to run, and a sign-in in a new tab revives it with what was typed", async () => {
  await using ui = await openConsole();
  const { page, home, field, see } = ui;
  const { link, tokenId } = await remoteLink(home);
  await signInAgain(page, link);
  await visit(page, "new");
  await see("only after “xta trust”");
  await home.client.call("revokeToken", { id: tokenId });
  await field("Prompt").fill("Typed too late");
  await see("Your session has ended.");
  await see("xta console", page.getByRole("alert"));
  await (await page.context().newPage()).goto(await signInLink(home));
  await page.getByText("Your session has ended.").waitFor({ state: "detached" });
  await ui.button("Save").click();
  await eventually(() => ui.saved()[0]?.actions).toEqual(ask("Typed too late"));
});

test("it works under a path prefix", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", name: "Job", actions: run("echo x") }] });
  const { url } = ui.home;
  const { page, faults } = await newTab(browser, url);
  await page.route("**", async (route) => {
    const asked = route.request().url();
    if (!asked.startsWith(`${url}/stage/`)) return route.abort();
    await route.continue({ url: asked.replace("/stage/", "/") });
  });
  await page.goto((await signInLink(ui.home)).replace("/#", "/stage/#"));
  await ui.see("Job", page);
  expect([page.url(), ...faults]).toEqual([`${url}/stage/#/`]);
});

test("a hidden tab asks nothing, an idle one asks seldom, and coming back asks at once", async () => {
  await using ui = await openConsole();
  const { page } = ui;
  await page.clock.install();
  await page.addInitScript(() => {
    const send = fetch;
    globalThis.requests = { made: 0, open: 0 };
    globalThis.fetch = async (...args) => {
      requests.made++;
      requests.open++;
      const response = await send(...args);
      const text = await response.text();
      requests.open--;
      return { status: response.status, text: async () => text };
    };
  });
  await page.reload();
  await ui.see("No automations yet");
  const made = () => page.evaluate(() => requests.made);
  const during = async (seconds, step) => {
    const before = await made();
    for (let passed = 0; passed < seconds; passed += step) {
      await page.clock.fastForward(step * 1000);
      await expect.poll(() => page.evaluate(() => requests.open), { interval: 5, timeout: 20_000 }).toBe(0);
    }
    return (await made()) - before;
  };
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  expect(await during(50, 5)).toBeGreaterThan(15);
  await during(600, 60);
  expect(await during(100, 5)).toBeLessThanOrEqual(3);
  await setHidden(true);
  expect(await during(600, 60)).toBe(0);
  const before = await made();
  await setHidden(false);
  expect(await made()).toBe(before + 3);
});

test("a broken file is pointed out until it is mended", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", actions: run("true") }] });
  const { page, home } = ui;
  const good = home.read(home.place.file);
  const notice = page.getByRole("alert").getByText("This is not JSON");
  home.write(home.place.file, "{ broken");
  await notice.waitFor();
  home.write(home.place.file, good);
  await notice.waitFor({ state: "detached" });
});
