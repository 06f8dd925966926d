import type { Client } from "../client/client.ts";
import { printable } from "../protocol/log.ts";
import { clientFor } from "../runner/connection.ts";
import { locate, type Place } from "../runner/place.ts";

/** What a command has to work with. Results go to standard output, all else to standard error. */
export interface Cli {
  place: Place;
  json: boolean;
  /** Chinese where the locale says so. */
  language: "en" | "zh";
  /** Whether someone is there to answer a question. */
  interactive: boolean;
  client(): Client;
  /** Prints the result: `value` with --json, else `text`. Control characters never reach the terminal. */
  print(value: unknown, text: () => string): void;
  note(text: string): void;
  ask(question: string): Promise<string>;
  /** Makes the exit status 1, for a result that was printed but is a failure. */
  fail(): void;
}

const safe = (text: string) => printable(text.replaceAll("\r\n", "\n"), "\n\t");

export function createCli(env: Place["env"], { workspace, json = false }: { workspace?: string; json?: boolean }): Cli {
  const place = locate(env, workspace);
  return {
    place,
    json,
    language: /^zh/i.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || "") ? "zh" : "en",
    get interactive() {
      return Boolean(process.stdin.isTTY && process.stderr.isTTY);
    },
    client: () => clientFor(place),
    print(value, text) {
      // In JSON, the escapes that `printable` writes stand for the same characters.
      const output = safe(json ? JSON.stringify(value, null, 2) : text());
      if (output) process.stdout.write(`${output}\n`);
    },
    note: (text) => void process.stderr.write(`${safe(text)}\n`),
    async ask(question) {
      const terminal = (await import("node:readline/promises")).createInterface({
        input: process.stdin,
        output: process.stderr,
      });
      try {
        return (await terminal.question(safe(question))).trim();
      } finally {
        terminal.close();
      }
    },
    fail() {
      process.exitCode = 1;
    },
  };
}
