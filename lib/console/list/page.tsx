import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { AutomationView } from "../../protocol/messages.ts";
import type { Run } from "../../protocol/run.ts";
import { duplicate, remove, setEnabled } from "../changes.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Check, Toggles } from "../parts/inputs.tsx";
import { Heading, Notice, Pending } from "../parts/page.tsx";
import { usePaged } from "../parts/paged.tsx";
import { Command } from "../parts/text-block.tsx";
import { t } from "../preferences.ts";
import { go, href } from "../route.ts";
import { client } from "../session.ts";
import { toExport } from "../share/export.tsx";
import { useAnswer } from "../use-answer.ts";
import { choiceWords } from "../words/entry.ts";
import { FAMILIES, familyOf } from "../words/events.ts";
import { status, useAutomations } from "../workspace.ts";
import { isInState, matchesSearch, STATES } from "./filter.ts";
import { Overview } from "./overview.tsx";
import { Row } from "./row.tsx";
import { Welcome } from "./welcome.tsx";

/** Outside the page, so that it is still set after a look at one automation. */
const filter = signal({ search: "", state: "all", family: "" });
const setFilter = (change: Partial<typeof filter.value>) => {
  filter.value = { ...filter.value, ...change };
};

function Toolbar() {
  const { search, state, family } = filter.value;
  return (
    <search class="toolbar">
      <input
        type="search"
        aria-label={t("Search", "搜索")}
        placeholder={t("Search names, triggers and actions", "搜索名称、触发方式和操作")}
        value={search}
        onInput={({ currentTarget }) => setFilter({ search: currentTarget.value })}
      />
      <select
        aria-label={t("Kind of trigger", "触发类型")}
        value={family}
        onChange={({ currentTarget }) => setFilter({ family: currentTarget.value })}
      >
        <option value="">{t("All triggers", "全部触发类型")}</option>
        {Object.keys(FAMILIES).map((name) => (
          <option key={name} value={name}>
            {choiceWords(FAMILIES, name)}
          </option>
        ))}
      </select>
      <Toggles
        label={t("State", "状态")}
        choices={STATES}
        pressed={[state]}
        onPress={(state) => setFilter({ state })}
      />
    </search>
  );
}

function Batch({ chosen, onDone }: { chosen: AutomationView[]; onDone: () => void }) {
  const then = (work: () => Promise<boolean>) => async () => (await work()) && onDone();
  function share() {
    toExport.value = new Set(chosen.map(({ id }) => id));
    go("share");
  }
  return (
    <fieldset class="row" aria-label={t("With the selected", "批量操作")}>
      <Button label={t("Enable", "启用")} onPress={then(() => setEnabled(chosen, true))} />
      <Button label={t("Disable", "禁用")} onPress={then(() => setEnabled(chosen, false))} />
      <Button label={t("Duplicate", "复制")} onPress={then(() => duplicate(chosen))} />
      <Button label={t("Export", "导出")} onPress={share} />
      <Button label={t("Delete", "删除")} look="danger" onPress={then(() => remove(chosen))} />
    </fieldset>
  );
}

function Table({ automations, open }: { automations: AutomationView[]; open: Map<string, Run[]> }) {
  const { search, state, family } = filter.value;
  const [selected, setSelected] = useState(new Set<string>());
  const found = automations.filter(
    (one) =>
      isInState(state, one, open.get(one.id)) &&
      (!family || familyOf(one.event) === family) &&
      matchesSearch(search, one),
  );
  // A batch never reaches what the filter hides.
  const chosen = found.filter(({ id }) => selected.has(id));
  const [shown, more] = usePaged(found);
  const count = chosen.length
    ? t(`${chosen.length} selected`, `已选 ${chosen.length} 个`)
    : t(`Select all ${found.length}`, `全选（${found.length}）`);
  if (!found.length) {
    return (
      <div class="card empty">
        <p class="muted">{t("No automation matches.", "没有符合条件的自动化。")}</p>
        <Button
          label={t("Clear the filters", "清除筛选")}
          onPress={() => setFilter({ search: "", state: "all", family: "" })}
        />
      </div>
    );
  }
  return (
    <div class="card">
      <div class="list-head">
        <Check
          label={count}
          checked={chosen.length === found.length}
          onChange={(all) => setSelected(new Set(all ? found.map(({ id }) => id) : []))}
        />
        {chosen.length ? (
          <Batch chosen={chosen} onDone={() => setSelected(new Set())} />
        ) : (
          <>
            <span class="column-last">{t("Last runs", "最近运行")}</span>
            <span class="column-next">{t("Next run", "下次运行")}</span>
          </>
        )}
      </div>
      <ul aria-label={t("Automations, by last run", "自动化，按最近运行排序")}>
        {shown.map((automation) => (
          <Row
            key={automation.id}
            automation={automation}
            open={open.get(automation.id)}
            selected={selected.has(automation.id)}
            onSelect={() => setSelected(selected.symmetricDifference(new Set([automation.id])))}
          />
        ))}
      </ul>
      {more}
    </div>
  );
}

export function ListPage() {
  // A long list costs more to fetch, so it is fetched less often.
  const answer = useAutomations(({ length }) => 4000 + 10 * length);
  const runs = useAnswer({ unfinished: true, limit: 200 }, (input) => client.call("history", input), {
    everyMs: () => 4000,
  }).value?.runs;
  const open = Map.groupBy(runs ?? [], ({ automationId }) => automationId);
  // The service sorts by the last finished run, and one that is still going is later than that.
  const automations = answer.value?.toSorted((a, b) => Number(open.has(b.id)) - Number(open.has(a.id)));
  return (
    <>
      <Heading title={t("Automations", "自动化")}>
        <a class="button button-primary" href={href("new")}>
          <Icon name="plus" />
          {t("New automation", "新建自动化")}
        </a>
      </Heading>
      {!automations && <Pending answer={answer} />}
      {automations?.length === 0 && <Welcome />}
      {automations?.length ? (
        <>
          {status.value?.runners.some(({ online }) => online) === false && (
            <Notice
              tone="warn"
              title={t("No machine is online, so nothing can run.", "没有在线的机器，自动化无法运行。")}
            >
              <Command words="runner" />
            </Notice>
          )}
          <Overview
            automations={automations}
            open={open}
            onAttention={() => setFilter({ search: "", family: "", state: "attention" })}
          />
          <Toolbar />
          <Table automations={automations} open={open} />
        </>
      ) : null}
    </>
  );
}
