import { gzipSync } from "node:zlib";
import { launchBrowser, newTab, signInLink, visit } from "../support/browser.ts";
import { Home } from "../support/home.ts";

const SIZE = 1000;
const ROUNDS = 5;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function workspace() {
  const entries = Array.from({ length: SIZE }, (_, n) => ({
    id: `job-${n}`,
    name: `Job number ${n}`,
    runner: "absent",
    ...(n % 2 ? { cron: `${n % 60} ${n % 24} 29 2 *` } : { matcher: `^label-${n}$` }),
    actions: [{ type: "command", command: `echo "job ${n}: $XIANTONG_EVENT" >> ~/jobs.log` }],
  }));
  return Object.groupBy(entries, (entry) => ("cron" in entry ? "SchedulerTick" : "LabelAdd"));
}

/** In the page: the time, on its own clock, at which a frame with this text in such an element has been drawn. */
async function drawn([selector, text]) {
  const frame = () => new Promise(requestAnimationFrame);
  do await frame();
  while (!document.querySelector(selector)?.textContent.includes(text));
  await new Promise((done) => setTimeout(done));
  return performance.now();
}

/** From the user's next `type` event until the text is drawn. */
async function reaction(page, type, act, selector, text) {
  await page.evaluate(
    (type) =>
      addEventListener(type, ({ timeStamp }) => Object.assign(globalThis, { actedAt: timeStamp }), { once: true }),
    type,
  );
  const [end] = await Promise.all([page.evaluate(drawn, [selector, text]), act()]);
  return end - (await page.evaluate(() => globalThis.actedAt));
}

/** A first visit, with an empty cache: sign-in included. */
async function round(browser, home, index) {
  const { page } = await newTab(browser, home.url);
  const scripts = [];
  page.on("response", (response) => response.request().resourceType() === "script" && scripts.push(response.body()));
  await page.goto(await signInLink(home), { waitUntil: "commit" });
  const list = await page.evaluate(drawn, [".item", "Cancelled"]);
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  const type = () => page.getByLabel("Search").fill("number 987");
  const search = await reaction(page, "input", type, ".item", "Job number 987");
  await visit(page, `automations/job-${index}/edit`);
  await page.getByLabel("Name", { exact: true }).fill("Renamed");
  const press = () => page.getByRole("button", { name: "Save" }).click();
  const save = await reaction(page, "click", press, "h1", "Renamed");
  await page.context().close();
  return { list, bytes, search, save };
}

export default async function () {
  await using home = new Home();
  home.save(workspace());
  await home.up();
  await home.loaded(`job-${SIZE - 1}`);
  // Each gets a line of history, from a run that no machine takes.
  for (let n = 0; n < SIZE; n++) {
    const { runId } = await home.client.call("testAutomation", { id: `job-${n}` });
    await home.client.call("cancelRun", { id: runId });
  }
  await using browser = await launchBrowser();
  const rounds = [];
  for (let index = 1; index <= ROUNDS; index++) rounds.push(await round(browser, home, index));
  const of = (key) => median(rounds.map((round) => round[key]));
  return [
    { name: "script for the first view, gzip", value: of("bytes") / 1000, unit: "KB", target: "< 200" },
    { name: "list usable, 1,000 automations", value: of("list"), unit: "ms", target: "< 1000" },
    { name: "search, 1,000 automations", value: of("search"), unit: "ms" },
    { name: "save, 1,000 automations", value: of("save"), unit: "ms" },
  ];
}
