import { EVENT_TYPES, type EventType, kindOf } from "../../protocol/event-types.ts";
import { type Fields, writeAt } from "../entry.ts";
import { t } from "../preferences.ts";
import { keyWords } from "../words/entry.ts";
import { dataKeyWords, eventWords, FAMILIES, familyOf } from "../words/events.ts";
import { lines, literal, plain } from "./codecs.ts";
import { Input, Labelled } from "./inputs.tsx";

export const EventSelect = ({ value, onChange }: { value: string; onChange: (type: EventType) => void }) => (
  <Labelled
    label={keyWords("event")}
    control={(ties) => (
      <select {...ties} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value as EventType)}>
        {!EVENT_TYPES.includes(value as EventType) && <option value={value}>{value}</option>}
        {Object.entries(FAMILIES).map(([family, name]) => (
          <optgroup key={family} label={t(...name)}>
            {EVENT_TYPES.filter((type) => familyOf(type) === family).map((type) => (
              <option key={type} value={type}>
                {eventWords(type)} ({type})
              </option>
            ))}
          </optgroup>
        ))}
      </select>
    )}
  />
);

const SESSION_SAMPLE = { sessionName: "", labels: [], permissionMode: "", sessionStatus: "", isFlagged: false };

/** A tick's data follows from its time. */
export const sampleOf = (type: EventType): Fields => (type === "SchedulerTick" ? {} : kindOf(type).sample);

interface DataProps {
  type: EventType;
  data: Fields;
  onChange: (data: Fields) => void;
}

/** An input for each key of an event's data. Further keys, which a condition may read, come as JSON. */
export function EventData({ type, data, onChange }: DataProps) {
  if (type === "SchedulerTick") return null;
  const own = sampleOf(type);
  const input = ([key, sample]: [string, unknown]) => (
    <Input
      key={key}
      label={dataKeyWords(key)}
      value={data[key]}
      codec={typeof sample === "string" ? plain : Array.isArray(sample) ? lines : literal}
      rows={Array.isArray(sample) ? 2 : undefined}
      code={typeof sample !== "string"}
      suggestions={typeof sample === "boolean" ? ["true", "false"] : undefined}
      onChange={(value) => onChange(writeAt(data, [key], value) as Fields)}
    />
  );
  const others = Object.entries({ ...data, ...SESSION_SAMPLE }).filter(([key]) => !Object.hasOwn(own, key));
  return (
    <>
      {Object.entries(own).map(input)}
      <details>
        <summary>{t("About the session", "会话信息")}</summary>
        <div class="stack">{others.map(input)}</div>
      </details>
    </>
  );
}
