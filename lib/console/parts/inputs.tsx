import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Issue } from "../../protocol/configuration.ts";
import { sameJson } from "../entry.ts";
import { t } from "../preferences.ts";
import { type Choices, choiceWords } from "../words/entry.ts";
import { type Codec, plain } from "./codecs.ts";

export interface Labelling {
  label: string;
  hint?: string;
  issues?: Issue[];
}

type Ties = { id: string; "aria-describedby": string; "aria-invalid": boolean };

export function Labelled({
  label,
  hint,
  issues = [],
  control,
}: Labelling & { control: (ties: Ties) => ComponentChildren }) {
  const id = useId();
  const isInvalid = issues.some(({ severity }) => severity === "error");
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {control({ id, "aria-describedby": `${id}-notes`, "aria-invalid": isInvalid })}
      <div id={`${id}-notes`} class="notes">
        {issues.map(({ severity, message, fix }) => (
          <p key={message} class={severity === "error" ? "bad" : "warn"}>
            {severity === "error" ? t("Error: ", "错误：") : t("Warning: ", "警告：")}
            <span lang="en">
              {message} {fix}
            </span>
          </p>
        ))}
        {hint && <p>{hint}</p>}
      </div>
    </div>
  );
}

export interface InputProps extends Labelling {
  value: unknown;
  onChange: (value: unknown) => void;
  codec?: Codec;
  type?: "text" | "time" | "date" | "datetime-local";
  rows?: number;
  code?: boolean;
  placeholder?: string;
  suggestions?: readonly string[];
}

/** What each picker can show. Any other value gets a text input, where it is not lost. */
const PICKABLE = {
  text: /^/,
  time: /^(([01]\d|2[0-3]):[0-5]\d)?$/,
  date: /^(\d{4}-\d\d-\d\d)?$/,
  "datetime-local": /^(\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?)?$/,
};

export function Input(props: InputProps) {
  const { value, onChange, codec = plain, type = "text", rows, code, placeholder, suggestions } = props;
  const [typed, setTyped] = useState<string>();
  // What was typed stays as it is for as long as it means the value: "1." must not turn into "1".
  const isTyped = typed !== undefined && sameJson(codec.read(typed), value);
  const text = isTyped ? typed : codec.show(value);
  const [fitsPicker] = useState(() => PICKABLE[type].test(text));
  const common = {
    value: text,
    placeholder,
    class: code ? "code" : undefined,
    spellcheck: !code,
    autocapitalize: "off" as const,
    onInput({ currentTarget }: { currentTarget: { value: string } }) {
      setTyped(currentTarget.value);
      onChange(codec.read(currentTarget.value));
    },
  };
  const control = (ties: Ties) =>
    rows ? (
      <textarea {...ties} {...common} rows={rows} />
    ) : (
      <>
        <input
          {...ties}
          {...common}
          type={(fitsPicker ? type : "text") as "text"}
          list={suggestions && `${ties.id}-list`}
        />
        {suggestions && (
          <datalist id={`${ties.id}-list`}>
            {suggestions.map((suggestion) => (
              <option key={suggestion} value={suggestion} />
            ))}
          </datalist>
        )}
      </>
    );
  return <Labelled {...props} control={control} />;
}

export interface SelectProps extends Labelling {
  value: string;
  choices: Choices;
  onChange: (value: string) => void;
}

/** A value that is none of the choices is shown as it is. */
export function Select({ value, choices, onChange, ...labelling }: SelectProps) {
  const control = (ties: Ties) => (
    <select {...ties} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
      {[...new Set([...Object.keys(choices), value])].map((choice) => (
        <option key={choice} value={choice}>
          {choiceWords(choices, choice)}
        </option>
      ))}
    </select>
  );
  return <Labelled {...labelling} control={control} />;
}

interface CheckProps {
  label: ComponentChildren;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export const Check = ({ label, checked, onChange }: CheckProps) => (
  <label class="check">
    <input type="checkbox" checked={checked} onChange={({ currentTarget }) => onChange(currentTarget.checked)} />
    <span>{label}</span>
  </label>
);

interface TogglesProps {
  label: string;
  choices: Choices;
  pressed: readonly unknown[];
  onPress: (choice: string) => void;
}

export const Toggles = ({ label, choices, pressed, onPress }: TogglesProps) => (
  <fieldset class="toggles" aria-label={label}>
    {Object.keys(choices).map((choice) => (
      <button key={choice} type="button" aria-pressed={pressed.includes(choice)} onClick={() => onPress(choice)}>
        {choiceWords(choices, choice)}
      </button>
    ))}
  </fieldset>
);
