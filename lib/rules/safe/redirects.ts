import type { Redirection } from "unbash";
import { Objection } from "./objection.ts";
import { readWord } from "./words.ts";

/** The script appends to its logs through descriptors that the runner opens, numbered from this one. */
const FIRST_LOG_DESCRIPTOR = 3;
const MOST_LOGS = 32;
const LOG_NAME = /(\.log|\.jsonl|log\.txt)$/;
const APPEND_INSTEAD = "Append with >> to a literal path that ends in .log, .jsonl or log.txt";

/** The code for one redirect, spelled `shown`. A log that it appends to is added to `logs`. */
export function redirectCode(node: Redirection, shown: string, logs: string[]): string {
  if (node.type !== "Redirect" || !node.target) {
    throw new Objection(shown, "is a redirect that safe mode does not allow", "Pipe the text in with printf");
  }
  const { operator, descriptor } = node;
  const target = readWord(node.target);
  const stream = descriptor ? (descriptor.type === "FileDescriptor" ? descriptor.value : -1) : 1;
  const path = target.fixed ? target.start : "";

  if (operator === "<")
    throw new Objection(shown, "is a redirect that safe mode does not allow", "Pipe it in with cat");
  if (stream === 1 || stream === 2) {
    if (operator === ">&" && (path === "1" || path === "2")) return `${stream}>&${path}`;
    if (path === "/dev/null" && operator === "&>") return ">/dev/null 2>&1";
    if (path === "/dev/null" && (operator === ">" || operator === ">>")) return `${stream}>/dev/null`;
    if (operator === ">>" && LOG_NAME.test(path)) {
      if (/(^|\/)automations-history\.jsonl$/i.test(path)) {
        throw new Objection(shown, "writes one of xta's own files", "Choose another name");
      }
      const log = path.startsWith("~") && !target.inHome ? `./${path}` : path;
      if (!logs.includes(log) && logs.push(log) > MOST_LOGS) {
        throw new Objection(shown, `goes past the ${MOST_LOGS} logs that one command may append to`);
      }
      return `${stream}>&${FIRST_LOG_DESCRIPTOR + logs.indexOf(log)}`;
    }
  }
  throw new Objection(shown, "is a write that safe mode does not allow", APPEND_INSTEAD);
}
