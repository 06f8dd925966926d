import type { Output } from "../protocol/messages.ts";
import { Button } from "./parts/button.tsx";
import { Icon } from "./parts/icon.tsx";
import { Card, Empty, Heading, Notice, Pending } from "./parts/page.tsx";
import { Ago, Badge } from "./parts/status.tsx";
import { Command } from "./parts/text-block.tsx";
import { attempt } from "./parts/toast.tsx";
import { Versions } from "./parts/versions.tsx";
import { t } from "./preferences.ts";
import { href } from "./route.ts";
import { client } from "./session.ts";
import { status } from "./workspace.ts";

type Status = Output<"status">;

function Runner({ runner: { name, online, lastSeen, awaitingTrust } }: { runner: Status["runners"][number] }) {
  return (
    <li class="entry stack">
      <p class="row">
        <Icon name="machine" />
        <strong>{name}</strong>
        <Badge tone={online ? "good" : "quiet"} text={online ? t("Online", "在线") : t("Offline", "离线")} />
        {name === status.value?.machine && <Badge tone="busy" text={t("This machine", "本机")} />}
        <span class="muted push">
          {t("Last seen ", "最近联系：")}
          <Ago at={lastSeen} />
        </span>
      </p>
      {awaitingTrust.length > 0 && (
        <Notice tone="warn" title={t("These await trust on this machine", "以下自动化等待在这台机器上信任")}>
          <ul class="bullets">
            {awaitingTrust.map(({ id, name, reason }) => (
              <li key={id}>
                <a href={href("automations", id)}>{name}</a>
                <p class="muted" lang="en">
                  {reason}
                </p>
              </li>
            ))}
          </ul>
          <p>{t("To review and approve them, run this there:", "请在那台机器上运行以下命令，查看并批准：")}</p>
          <Command words="trust" />
        </Notice>
      )}
    </li>
  );
}

function Conflict({ conflict: { id, name, current, other, from, at } }: { conflict: Status["conflicts"][number] }) {
  const settle = (keep: "current" | "other") => () =>
    attempt(() => client.call("settleConflict", { id, keep }), t("The conflict is settled", "冲突已解决"));
  return (
    <Card title={name}>
      <p class="muted">
        {t("It was changed in two places at once, ", "它在两处被同时修改：")}
        <Ago at={at} />
      </p>
      <Versions
        left={{ title: t("In force", "当前生效"), content: current }}
        right={{ title: from ? t(`From ${from}`, `来自 ${from}`) : t("The other", "另一版本"), content: other }}
      />
      <div class="row end">
        <Button label={t("Keep the one in force", "保留当前版本")} onPress={settle("current")} />
        <Button label={t("Use the other", "改用另一版本")} onPress={settle("other")} />
      </div>
    </Card>
  );
}

const Machines = ({ runners, conflicts }: Status) => (
  <>
    {runners.length ? (
      <ul class="card" aria-label={t("Machines", "机器")}>
        {runners.map((runner) => (
          <Runner key={runner.name} runner={runner} />
        ))}
      </ul>
    ) : (
      <Empty icon="machine" title={t("No machine has connected yet", "还没有机器连接")}>
        <Command words="runner" />
      </Empty>
    )}
    <h2>{t("Sync conflicts", "同步冲突")}</h2>
    {!conflicts.length && <p class="muted">{t("There are none.", "没有冲突。")}</p>}
    {conflicts.map((conflict) => (
      <Conflict key={conflict.id} conflict={conflict} />
    ))}
  </>
);

export const MachinesPage = () => (
  <>
    <Heading
      title={t("Machines", "机器")}
      text={t(
        "Actions run on your own machines. Each runs only what was written or approved on it.",
        "操作在你自己的机器上执行。每台机器只运行在本机编写或批准过的自动化。",
      )}
    />
    {status.value ? <Machines {...status.value} /> : <Pending answer={{ current: false }} />}
  </>
);
