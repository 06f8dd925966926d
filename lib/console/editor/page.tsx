import { useRef } from "preact/hooks";
import { newId } from "../entry.ts";
import { examples } from "../examples.ts";
import { Heading, Pending } from "../parts/page.tsx";
import { t } from "../preferences.ts";
import { href } from "../route.ts";
import { client } from "../session.ts";
import { useAnswer } from "../use-answer.ts";
import { useDraft } from "../use-draft.ts";
import { Editor } from "./editor.tsx";
import type { Draft } from "./save.ts";
import { FIRST_SCHEDULE } from "./schedule.tsx";

const BLANK = { event: "SchedulerTick", entry: { ...FIRST_SCHEDULE, actions: [{ type: "prompt" }] } };

export function NewPage({ example = "" }: { example?: string }) {
  const { event, entry } = examples().find(({ key }) => key === example) ?? BLANK;
  const start = { id: newId(), event, entry };
  return (
    <Editor title={t("New automation", "新建自动化")} slot={`new ${example}`} start={start} from={["automations"]} />
  );
}

export function EditPage({ id }: { id: string }) {
  const slot = `edit ${id}`;
  const [kept] = useDraft<Draft>(slot);
  const answer = useAnswer({ id }, (input) => client.call("getAutomation", input));
  // The edit stays on the version that it began from, and a draft outlives a deletion of its automation.
  const start = useRef<Draft>(undefined);
  if (answer.value) {
    const { id: _, ...entry } = answer.value.entry;
    start.current ??= { id, base: answer.value.version, event: answer.value.event, entry };
  } else if (answer.refusal && kept) start.current ??= { ...kept, entry: {} };
  const title = t("Edit automation", "编辑自动化");
  if (start.current) return <Editor title={title} slot={slot} start={start.current} from={["automations", id]} />;
  return (
    <>
      <Heading title={title} back={{ href: href("automations"), label: t("Automations", "自动化") }} />
      <Pending answer={answer} />
    </>
  );
}
