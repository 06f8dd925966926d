import type * as z from "zod";
import { isObject } from "../protocol/digest.ts";
import { quote, suggest } from "../protocol/suggest.ts";

export type Path = readonly (string | number)[];

/** An issue before it has a place in a file. */
export interface Finding {
  severity: "error" | "warning";
  path: Path;
  message: string;
  fix?: string;
  /** An error that does not stop the entry from running. */
  tolerated?: boolean;
}

const sentence = (text: string) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, ".");

const finding =
  (severity: Finding["severity"]) =>
  (path: Path, message: string, fix?: string): Finding => ({
    severity,
    path,
    message: sentence(message),
    fix: fix && sentence(fix),
  });

export const error = finding("error");
export const warning = finding("warning");
export const stops = ({ severity, tolerated }: Finding) => severity === "error" && !tolerated;

export const pathText = (path: readonly PropertyKey[]) =>
  path.map((step, index) => (typeof step === "number" ? `[${step}]` : `${index ? "." : ""}${String(step)}`)).join("");

export const valueAt = (value: unknown, path: readonly PropertyKey[]) =>
  path.reduce<unknown>(
    (parent, step) =>
      typeof parent === "object" && parent !== null && Object.hasOwn(parent, step)
        ? Reflect.get(parent, step)
        : undefined,
    value,
  );

const KINDS: Record<string, string> = {
  string: "text in double quotes",
  boolean: "true or false, without quotes",
  number: "a number, without quotes",
  int: "a whole number",
  array: "a list in [ ]",
  object: "an object in { }",
  record: "an object in { }",
};

/** The schema's complaints about `value`, in a user's words. */
export function schemaFindings(issues: z.core.$ZodIssue[], value: unknown, prefix: Path = []): Finding[] {
  return issues.map((issue) => {
    const path = [...prefix, ...(issue.path as Path)];
    const found = valueAt(value, issue.path);
    const name = path.length
      ? `"${pathText(
          path.slice(
            Math.max(
              0,
              path.findLastIndex((step) => typeof step === "string"),
            ),
          ),
        )}"`
      : "It";
    const choices = issue.code === "invalid_value" ? issue.values : "options" in issue ? issue.options : undefined;
    if (Array.isArray(choices)) {
      const fix = suggest(found, choices.map(String));
      return error(path, found === undefined ? `${name} is missing.` : `${name} cannot be ${quote(found)}.`, fix);
    }
    if (issue.code === "invalid_type") {
      const kind = KINDS[issue.expected] ?? issue.expected;
      if (found === undefined) return error(path, `${name} is missing.`, `Add it, as ${kind}.`);
      const single = issue.expected === "array" && (isObject(found) || typeof found === "string");
      const fix = found === null ? "Leave it out, or give it a value." : single ? "Put [ ] around it." : undefined;
      return error(path, `${name} must be ${kind}, not ${quote(found, 40)}.`, fix);
    }
    if (issue.code === "too_big") {
      const unit = { string: " characters", array: " items" }[issue.origin as string] ?? "";
      return error(path, `${name} can be at most ${issue.maximum}${unit}.`);
    }
    if (issue.message.startsWith("must ")) return error(path, `${name} ${issue.message}.`);
    if (issue.code === "too_small" && issue.origin === "number") {
      return error(path, `${name} must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`);
    }
    return error(path, `${name}: ${issue.message}.`);
  });
}

export const findingText = ({ message, fix }: { message: string; fix?: string }) =>
  fix ? `${sentence(message)} ${sentence(fix)}` : sentence(message);
