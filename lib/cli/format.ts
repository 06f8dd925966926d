import { eastAsianWidth } from "get-east-asian-width";
import type { Issue } from "../protocol/configuration.ts";
import { printable } from "../protocol/log.ts";
import type { Reason } from "../protocol/run.ts";

const WIDEST_CELL = 56;

export const stringWidth = (text: string) =>
  /^[ -~]*$/.test(text)
    ? text.length
    : [...text].reduce((width, character) => width + eastAsianWidth(character.codePointAt(0) ?? 0), 0);

/** Text on one line, cut to a width. */
export function brief(text: string, width = WIDEST_CELL) {
  const line = printable(
    text
      .trim()
      .slice(0, width * 4)
      .replace(/\s+/g, " "),
  );
  if (stringWidth(line) <= width) return line;
  const characters = [...line].slice(0, width);
  while (stringWidth(characters.join("")) >= width) characters.pop();
  return `${characters.join("")}…`;
}

/** Columns that line up, with Chinese text too. The first, an id, is never cut. */
export function table(header: string[], rows: string[][]) {
  const all = [header, ...rows.map((row) => row.map((cell, column) => brief(cell, column ? WIDEST_CELL : 128)))];
  const widths = header.map((_, column) => Math.max(...all.map((row) => stringWidth(row[column] ?? ""))));
  const pad = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell));
  return all.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** A time on this machine's clock. */
export function localTime(iso: string | null | undefined) {
  if (!iso) return "-";
  const time = new Date(iso);
  return new Date(+time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

export const indent = (text: string, by = "  ") => text.replace(/^/gm, by);
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const issueText = ({ path, message, fix }: Issue) =>
  `${path ? `${path}: ` : ""}${message}${fix ? ` ${fix}` : ""}`;
export const reasonLine = ({ path, holds, message }: Reason) => `  ${holds ? "yes" : "no "}  ${path}: ${message}`;
