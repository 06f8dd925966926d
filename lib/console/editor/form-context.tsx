import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Issue } from "../../protocol/configuration.ts";
import { type Fields, type Path, readAt, stepsOf, textOf, writeAt } from "../entry.ts";
import { Check, Input, type InputProps, Select } from "../parts/inputs.tsx";
import { type Choices, keyWords } from "../words/entry.ts";
import { isMissing } from "./findings.tsx";

interface Form {
  entry: Fields;
  issues: Issue[];
  /** Until a save is tried, an input that is still empty is not marked. */
  hasTriedSave: boolean;
  onChange: (entry: Fields) => void;
}

const Context = createContext<Form>(undefined as never);

export const FormProvider = ({ children, ...form }: Form & { children: ComponentChildren }) => (
  <Context.Provider value={form}>{children}</Context.Provider>
);

/** The fix for a missing key speaks of JSON. */
const forForm = (issue: Issue) => (isMissing(issue) ? { ...issue, fix: undefined } : issue);

/** One place in the entry. Nothing else is touched by a change there, so keys that the form does not know are kept. */
export function usePlace(path: Path) {
  const { entry, issues, hasTriedSave, onChange } = useContext(Context);
  const value = readAt(entry, path);
  const isHere = (issue: Issue) => {
    const steps = stepsOf(issue.path);
    return path.every((step, index) => step === steps[index]);
  };
  return {
    value,
    label: keyWords(String(path.at(-1))),
    issues: value !== undefined || hasTriedSave ? issues.filter(isHere).map(forForm) : [],
    onChange: (next: unknown) => onChange(writeAt(entry, path, next) as Fields),
  };
}

export const TextAt = ({ path, ...props }: { path: Path } & Partial<InputProps>) => (
  <Input {...usePlace(path)} {...props} />
);

interface ChoiceProps {
  path: Path;
  choices: Choices;
  /** The choice that an absent key stands for. */
  byDefault?: string;
  hint?: string;
}

export function ChoiceAt({ path, byDefault = "", ...props }: ChoiceProps) {
  const { value, onChange, ...place } = usePlace(path);
  const choose = (choice: string) => onChange(choice === byDefault ? undefined : choice);
  return <Select {...place} {...props} value={textOf(value ?? byDefault)} onChange={choose} />;
}

export function CheckAt({ path }: { path: Path }) {
  const { value, label, onChange } = usePlace(path);
  return <Check label={label} checked={value === true} onChange={(checked) => onChange(checked || undefined)} />;
}
