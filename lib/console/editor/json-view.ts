import { type ParseError, parse, visit } from "jsonc-parser";
import { type Fields, isFields } from "../entry.ts";
import { t } from "../preferences.ts";

const LENIENT = { allowTrailingComma: true };

function repeatedKey(text: string) {
  const scopes: Set<string>[] = [];
  let repeated: string | undefined;
  visit(
    text,
    {
      onObjectBegin: () => void scopes.push(new Set()),
      onObjectEnd: () => void scopes.pop(),
      onObjectProperty(key) {
        if (scopes.at(-1)?.has(key)) repeated ??= key;
        scopes.at(-1)?.add(key);
      },
    },
    LENIENT,
  );
  return repeated;
}

/** One entry, as it could stand in automations.json: comments and trailing commas are fine. */
export function readEntry(typed: string): { entry: Fields } | { problem: string } {
  const text = typed.replace(/^\uFEFF/, " ");
  const errors: ParseError[] = [];
  const entry: unknown = parse(text, errors, LENIENT);
  if (errors[0]) {
    const lines = text.slice(0, errors[0].offset).split("\n");
    const [line, column] = [lines.length, (lines.at(-1)?.length ?? 0) + 1];
    return {
      problem: t(
        `The JSON breaks at line ${line}, column ${column}.`,
        `JSON 在第 ${line} 行第 ${column} 列有语法错误。`,
      ),
    };
  }
  if (!isFields(entry) || "automations" in entry)
    return {
      problem: t("Give one automation: an object with “actions”.", "请填写单个自动化：一个含有“actions”的对象。"),
    };
  const key = repeatedKey(text);
  return key === undefined ? { entry } : { problem: t(`The key “${key}” is given twice.`, `键“${key}”出现了两次。`) };
}
