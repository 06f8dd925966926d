export type Path = readonly (string | number)[];
export type Fields = Record<string, unknown>;

/** An entry may be invalid in any way, so every part of it is read through these. */
export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const fieldsOf = (value: unknown) => (isFields(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

export const sameJson = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export const readAt = (value: unknown, path: Path) =>
  path.reduce((parent, step) => (typeof step === "number" ? listOf(parent)[step] : fieldsOf(parent)[step]), value);

/** A copy with one value changed or, for `undefined`, removed. Every other key keeps its value and its place. */
export function writeAt(parent: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const child = writeAt(readAt(parent, [step]), rest, value);
  if (typeof step === "number") return listOf(parent).toSpliced(step, 1, ...(child === undefined ? [] : [child]));
  const { [step]: _, ...others } = fieldsOf(parent);
  return child === undefined ? others : { ...fieldsOf(parent), [step]: child };
}

/** The steps of a path as the service writes it: `actions[0].command`. */
export const stepsOf = (path: string): Path =>
  [...path.matchAll(/\[(\d+)\]|[^.[]+/g)].map(([key, index]) => (index ? Number(index) : key));

export const newId = () => crypto.getRandomValues(new Uint32Array(1))[0]?.toString(16).padStart(8, "0") as string;
