import { useState } from "preact/hooks";
import { type EventType, kindOf, SESSION_KEYS } from "../../protocol/event-types.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { fieldsOf, listOf, type Path } from "../entry.ts";
import { literal, trimmed } from "../parts/codecs.ts";
import { Select, Toggles } from "../parts/inputs.tsx";
import { t } from "../preferences.ts";
import { type Choices, CONDITIONS, choiceWords, WEEKDAYS } from "../words/entry.ts";
import { ChoiceAt, TextAt, usePlace } from "./form-context.tsx";
import { ItemList } from "./item-list.tsx";

const OPERATORS: Choices = {
  value: ["is", "等于"],
  not_value: ["is not", "不等于"],
  contains: ["is a list that includes", "是包含此项的列表"],
  to: ["changes", "发生变化"],
};

const { time: _time, state: _state, ...GROUPS } = CONDITIONS;

function TimeFields({ path }: { path: Path }) {
  const { value, label, onChange } = usePlace([...path, "weekday"]);
  const days = listOf(value);
  function toggle(pressed: string) {
    const next = Object.keys(WEEKDAYS).filter((day) => days.includes(day) !== (day === pressed));
    onChange(next.length ? next : undefined);
  }
  return (
    <>
      <Toggles label={label} choices={WEEKDAYS} pressed={days} onPress={toggle} />
      <div class="fields">
        <TextAt path={[...path, "after"]} type="time" />
        <TextAt path={[...path, "before"]} type="time" />
        <TextAt path={[...path, "timezone"]} codec={trimmed} placeholder={t("The automation's", "与自动化相同")} />
      </div>
    </>
  );
}

function StateFields({ path, type }: { path: Path; type: EventType | undefined }) {
  const condition = usePlace(path);
  const fields = fieldsOf(condition.value);
  const [chosen, setChosen] = useState("value");
  const operator = "from" in fields ? "to" : (Object.keys(OPERATORS).find((key) => key in fields) ?? chosen);
  if (operator !== chosen) setChosen(operator);
  function choose(next: string) {
    const { value, not_value, contains, from: _, to, ...rest } = fields;
    const operand = value ?? not_value ?? contains ?? to;
    setChosen(next);
    condition.onChange(operand === undefined ? rest : { ...rest, [next]: operand });
  }
  const known = [...new Set([...Object.keys(type ? kindOf(type).sample : {}), ...SESSION_KEYS])];
  return (
    <div class="fields">
      <TextAt path={[...path, "field"]} code codec={trimmed} suggestions={known} />
      <Select label={t("Comparison", "比较方式")} choices={OPERATORS} value={operator} onChange={choose} />
      {operator === "to" && <TextAt path={[...path, "from"]} code codec={literal} />}
      <TextAt path={[...path, operator]} code codec={literal} />
    </div>
  );
}

export function Conditions({ path, type }: { path: Path; type: EventType | undefined }) {
  const offers = ["time", "state"].map((condition): [string, object] => [
    choiceWords(CONDITIONS, condition),
    { condition },
  ]);
  if (path.length / 2 < LIMITS.conditionLevels - 1) offers.push([t("Group", "条件组"), { condition: "or" }]);
  const fields = (kind: string, place: Path) => {
    if (kind === "time") return <TimeFields path={place} />;
    if (kind === "state") return <StateFields path={place} type={type} />;
    return (
      <>
        <ChoiceAt path={[...place, "condition"]} choices={GROUPS} />
        <Conditions path={[...place, "conditions"]} type={type} />
      </>
    );
  };
  return <ItemList path={path} kindKey="condition" kinds={CONDITIONS} offers={offers} fields={fields} />;
}
