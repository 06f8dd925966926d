import { useEffect, useRef, useState } from "preact/hooks";
import { sameJson, textOf } from "../entry.ts";
import { Button } from "../parts/button.tsx";
import { confirm } from "../parts/dialog.tsx";
import { EventSelect } from "../parts/event-form.tsx";
import { Input, Toggles } from "../parts/inputs.tsx";
import { NextRuns } from "../parts/next-runs.tsx";
import { Card, Heading, Notice, Pending } from "../parts/page.tsx";
import { announce, attempt } from "../parts/toast.tsx";
import { language, t } from "../preferences.ts";
import { go, href } from "../route.ts";
import { client } from "../session.ts";
import { TYPING_MS, useAnswer } from "../use-answer.ts";
import { useDraft } from "../use-draft.ts";
import type { Choices } from "../words/entry.ts";
import { status } from "../workspace.ts";
import { ClashDialog } from "./clash.tsx";
import { Findings } from "./findings.tsx";
import { Form } from "./form.tsx";
import { FormProvider } from "./form-context.tsx";
import { readEntry } from "./json-view.ts";
import { type Clash, type Draft, saveDraft } from "./save.ts";

const VIEWS: Choices = { form: ["Form", "表单"], json: ["JSON", "JSON"] };

/** A draft lives in its tab, so closing that would lose it. One without changes is not worth keeping. */
function useLeaving(isUnsaved: boolean, forget: () => void) {
  const onLeave = useRef(forget);
  onLeave.current = () => isUnsaved || forget();
  useEffect(() => () => onLeave.current(), []);
  useEffect(() => {
    const warn = (event: Event) => isUnsaved && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isUnsaved]);
}

interface Props {
  title: string;
  /** What the draft is kept under. */
  slot: string;
  start: Draft;
  /** The page to go back to. */
  from: string[];
}

export function Editor({ title, slot, start, from }: Props) {
  const [first] = useState(start);
  const [kept, keep] = useDraft<Draft>(slot);
  const [wasRestored] = useState(kept !== undefined);
  const [hasTriedSave, setTriedSave] = useState(false);
  const [clash, setClash] = useState<Clash & { name: string }>();
  const panel = useRef<HTMLDivElement>(null);
  const draft = kept ?? first;
  const { id, event, entry, json } = draft;
  const read = json === undefined ? undefined : readEntry(json);
  const problem = read && "problem" in read ? read.problem : undefined;
  const isChanged = Boolean(problem) || !sameJson([event, entry], [first.event, first.entry]);
  const question = { id, event, entry, language: language.value };
  const check = useAnswer(question, (input) => client.call("validate", input), { delayMs: TYPING_MS });
  const { issues = [], schedule, name } = check.value ?? {};
  useLeaving(isChanged, () => keep(undefined));

  function leave(...to: string[]) {
    keep(undefined);
    go(...to);
  }
  async function commit(next: Draft, name: string) {
    const met = await saveDraft(next);
    setClash(met && { ...met, name });
    if (met) return;
    announce(t("Saved", "已保存"));
    leave("automations", next.id);
  }
  const save = () =>
    attempt(async () => {
      // Kept first, so that a new automation has the same id if the save must be tried again.
      keep(draft);
      setTriedSave(true);
      const checked = problem ? undefined : await client.call("validate", question);
      if (checked?.valid) await commit(draft, checked.name);
      else panel.current?.focus();
    });
  async function cancel() {
    const words = {
      title: t("Discard your changes?", "放弃修改？"),
      text: t("They have not been saved.", "这些修改尚未保存。"),
      yes: t("Discard", "放弃"),
    };
    if (!isChanged || (await confirm(words))) leave(...from);
  }
  function showView(view: string) {
    if (problem) panel.current?.focus();
    else keep({ ...draft, json: view === "json" ? (json ?? JSON.stringify(entry, null, 2)) : undefined });
  }
  function typeJson(text: unknown) {
    const typed = readEntry(textOf(text));
    keep({ ...draft, ...("entry" in typed && typed), json: textOf(text) });
  }

  return (
    <>
      <Heading title={title} back={{ href: href(...from), label: t("Back", "返回") }}>
        <Toggles label={t("View", "视图")} choices={VIEWS} pressed={[read ? "json" : "form"]} onPress={showView} />
      </Heading>
      {wasRestored && isChanged && (
        <Notice tone="busy" title={t("These are your unsaved changes from before.", "已恢复你之前未保存的修改。")} />
      )}
      <div class="columns">
        <div class="stack">
          {read ? (
            <div class="card padded stack">
              <EventSelect value={event} onChange={(event) => keep({ ...draft, event })} />
              <Input
                label={t("The entry as JSON", "自动化的 JSON")}
                rows={22}
                code
                value={json || undefined}
                onChange={typeJson}
              />
            </div>
          ) : (
            <FormProvider
              entry={entry}
              issues={issues}
              hasTriedSave={hasTriedSave}
              onChange={(entry) => keep({ ...draft, entry })}
            >
              <Form
                content={draft}
                derivedName={check.value?.valid ? name : undefined}
                onChange={(content) => keep({ ...draft, ...content })}
              />
            </FormProvider>
          )}
        </div>
        <div class="stack sticky">
          {schedule && !problem && (
            <Card title={t("Next runs", "接下来的运行")}>
              <NextRuns {...schedule} />
            </Card>
          )}
          <Card title={t("Check", "检查结果")}>
            <div ref={panel} class="stack" tabIndex={-1} aria-live="polite" aria-busy={!check.current}>
              {hasTriedSave && (problem || check.value?.valid === false) && (
                <strong>{t("Mend this before you save:", "请先修正以下问题再保存：")}</strong>
              )}
              {problem ? (
                <Notice tone="bad" title={problem} />
              ) : !check.value ? (
                <Pending answer={check} />
              ) : (
                <Findings issues={issues} />
              )}
            </div>
            {status.value && !status.value.machine && (
              <small class="muted">
                {t(
                  "New or changed actions run on a machine only after “xta trust” there.",
                  "新增或修改的操作，需要在机器上运行“xta trust”后才会执行。",
                )}
              </small>
            )}
            <div class="row">
              <Button look="primary" label={t("Save", "保存")} onPress={save} />
              <Button label={t("Cancel", "取消")} onPress={cancel} />
            </div>
          </Card>
        </div>
      </div>
      {clash && (
        <ClashDialog
          {...clash}
          mine={draft}
          onSave={(next) => attempt(() => commit(next, clash.name))}
          onDiscard={() => (clash.theirs ? leave("automations", id) : leave("automations"))}
          onClose={() => setClash(undefined)}
        />
      )}
    </>
  );
}
