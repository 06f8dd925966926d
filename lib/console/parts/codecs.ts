import { fieldsOf, textOf } from "../entry.ts";

/** Between a value of an entry and the text of its input. Reading an empty input gives `undefined`. */
export interface Codec {
  show(value: unknown): string;
  read(text: string): unknown;
}

const linesIn = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** What is no number stays as it was typed, for the validator to name. */
function scaled(factor: number): Codec {
  return {
    show: (value) => textOf(typeof value === "number" ? value / factor : value),
    read(text) {
      if (!text.trim()) return undefined;
      const number = Number(text.normalize("NFKC"));
      return Number.isFinite(number) ? Number((number * factor).toPrecision(15)) : text;
    },
  };
}

export const plain: Codec = { show: textOf, read: (text) => text || undefined };
export const trimmed: Codec = { show: textOf, read: (text) => text.trim() || undefined };
export const number = scaled(1);
export const seconds = scaled(1000);

export const lines: Codec = {
  show: (value) => (Array.isArray(value) ? value.map(textOf).join("\n") : textOf(value)),
  read: (text) => (text.trim() ? linesIn(text) : undefined),
};

/** `true`, `3` and `{"a": 1}` are what they are in JSON, and anything else is text. */
export const literal: Codec = {
  show: (value) =>
    typeof value === "string" && value && parsed(value) === value ? value : (JSON.stringify(value) ?? ""),
  read: (text) => (text ? parsed(text) : undefined),
};

export const headers: Codec = {
  show: (value) =>
    Object.entries(fieldsOf(value))
      .map(([name, text]) => `${name}: ${textOf(text)}`)
      .join("\n"),
  read(text) {
    const pairs = linesIn(text).map((line) => line.split(/\s*[:：]\s*(.*)/s));
    return pairs.length ? Object.fromEntries(pairs.map(([name, value = ""]) => [name, value])) : undefined;
  },
};
