import { isoWithOffset } from "../schedule/moment.ts";
import type { ImportedTask } from "../share/format.ts";
import type { Language } from "../share/warnings.ts";
import { SHARE_WORDS } from "../share/words.ts";
import { stringWidth } from "./format.ts";

const MARGIN = "   | ";
/** A word of up to 40 characters with the space after it, else one character: Chinese breaks anywhere. */
const PIECE = /⟦?[!-~]{1,40}⟧? ?|.[，。；：、！？）”⟧]?/gsu;

function wrap(line: string, width: number) {
  const lines = [""];
  let used = 0;
  for (const [piece] of line.replaceAll("\t", "  ").matchAll(PIECE)) {
    if (used && used + stringWidth(piece.trimEnd()) > width) {
      lines.push("");
      used = 0;
    }
    lines[lines.length - 1] += piece;
    used += stringWidth(piece);
  }
  return lines;
}

/** The prompt with brackets around each highlight, which show in a pipe and a log as well as on a terminal. */
function highlighted({ prompt, warnings }: ImportedTask) {
  let [text, done] = ["", 0];
  for (const { start, end } of warnings) {
    if (start === undefined || end === undefined) continue;
    text += `${prompt.slice(done, start)}⟦${prompt.slice(start, end)}⟧`;
    done = end;
  }
  return text + prompt.slice(done);
}

export const nextRunsText = ({ nextRuns, timezone }: ImportedTask, language: Language) =>
  nextRuns.map((run) => isoWithOffset(Date.parse(run), timezone).slice(0, 16).replace("T", " ")).join(", ") ||
  SHARE_WORDS[language].labels.never;

/** Every line of a prompt stands behind a margin, so that it cannot pass for a line of the preview. */
export function previewText(tasks: ImportedTask[], language: Language, columns = 100) {
  const { labels } = SHARE_WORDS[language];
  const width = Math.max(40, Math.min(columns, 100)) - MARGIN.length - 1;
  const field = (label: string, value: string) => `   ${label}${" ".repeat(11 - stringWidth(label))}${value}`.trimEnd();
  const textOf = (task: ImportedTask, index: number) => [
    `${index + 1}. ${task.name}`,
    field(labels.frequency, task.frequency),
    field(labels.rule, task.description),
    field(labels.zone, task.timezone),
    field(labels.next, nextRunsText(task, language)),
    field(labels.prompt, ""),
    ...highlighted(task)
      .split("\n")
      .flatMap((line) => wrap(line, width).map((part) => (MARGIN + part).trimEnd())),
    ...new Set(task.warnings.map(({ text, message }) => `   ! ⟦${text.replaceAll("\n", " ")}⟧ ${message}`)),
  ];
  return tasks.map((task, index) => textOf(task, index).join("\n")).join("\n\n");
}
