import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createClient } from "../../lib/client/client.ts";
import { until } from "./home.ts";

const command = (text, more = {}) => ({ type: "command", command: text, ...more });
const prompt = (text) => [{ type: "prompt", prompt: text }];
const WORKDAYS = { condition: "time", weekday: ["mon", "tue", "wed", "thu", "fri"] };

const AUTOMATIONS = {
  SchedulerTick: [
    {
      id: "briefing",
      name: "Morning briefing",
      cron: "0 9 * * *",
      conditions: [WORKDAYS],
      labels: ["Scheduled"],
      actions: prompt("Sum up the new @github issues assigned to me"),
    },
    {
      id: "report",
      name: "每日日报提醒",
      rrule: "FREQ=DAILY;BYHOUR=21;BYMINUTE=0",
      actions: prompt("提醒我写日报，发给 lead@example.com"),
    },
    {
      id: "disk",
      name: "Check the backup",
      cron: "30 */6 * * *",
      actions: [command("echo Looking for the last backup"), command("ls backups/latest.tar")],
    },
    { id: "pulse", name: "Heartbeat", cron: "*/15 * * * *", actions: [command("date")] },
    {
      id: "friday",
      name: "Friday review",
      enabled: false,
      cron: "0 17 * * 5",
      timezone: "Europe/Budapest",
      actions: prompt("Review the week"),
    },
  ],
  LabelAdd: [
    {
      id: "urgent",
      name: "Log urgent sessions",
      matcher: "^urgent$",
      conditions: [
        {
          condition: "or",
          conditions: [
            { condition: "state", field: "isFlagged", value: true },
            { condition: "state", field: "permissionMode", value: "allow-all" },
          ],
        },
      ],
      actions: [command('echo "Urgent: $XIANTONG_SESSION_NAME"')],
    },
    { id: "broken", name: "Triage bugs", matcher: "(bug", actions: [command("echo bug")] },
  ],
  SessionStatusChange: [
    {
      id: "publish",
      name: "Publish the notes",
      matcher: "^done$",
      permissionMode: "ask",
      actions: [command("touch published")],
    },
  ],
};

/** Another machine, which speaks the runner's protocol. Its edit of `id` is made on a version that is long gone. */
export async function editElsewhere(home, id, next) {
  const call = { runner: "laptop", timezone: "Asia/Shanghai", seen: 0, has: 0 };
  const { instance } = await home.client.call("sync", { ...call, changes: [] });
  await home.client.call("sync", { ...call, instance, changes: [{ id, bases: ["outdated"], next }] });
}

/** A sign-in link from an ordinary token, as that of a deployed console is: nothing that it saves is trusted. */
export async function remoteLink(home) {
  const { id: tokenId, token } = await home.client.call("createToken", { scope: "runner" });
  const { ticket } = await createClient({ url: home.url, workspace: "default", token }).call("createTicket", {});
  return { link: `${home.url}/#${new URLSearchParams({ workspace: "default", ticket })}`, tokenId };
}

/** Fills a running home with automations in every state that the console shows, by really running them. */
export async function showcase(home) {
  home.save(AUTOMATIONS);
  await home.loaded("publish");
  const fire = async (id, start) => {
    const count = async () => (await home.history(id)).filter((run) => run.finishedAt).length;
    const before = await count();
    await start();
    await until(`a run of ${id}`, async () => (await count()) > before);
  };
  const test = (id) => fire(id, () => home.client.call("testAutomation", { id }));
  for (let run = 0; run < 20; run++) await test("pulse");
  const backups = join(dirname(home.place.file), "backups");
  mkdirSync(backups);
  writeFileSync(`${backups}/latest.tar`, "");
  for (let run = 0; run < 6; run++) await test("disk");
  rmSync(backups, { recursive: true });
  for (let run = 0; run < 2; run++) await test("disk");
  for (const sessionName of ["Payments are down", "Login loop", "Release 4.2"]) {
    await fire("urgent", () => home.emit("LabelAdd", { label: "urgent", isFlagged: true, sessionName }));
  }
  await home.emit("SessionStatusChange", { oldState: "todo", newState: "done" });
  await home.runOf("publish", "waiting");
}
