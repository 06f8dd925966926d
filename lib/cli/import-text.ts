import { createReadStream, openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ReadStream } from "node:tty";
import { LIMITS } from "../protocol/limits.ts";
import { printable } from "../protocol/log.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import type { Cli } from "./cli.ts";

/** A file, or standard input for "-". It stops just past the limit, which the preview then refuses. */
export async function readShared(file: string) {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > LIMITS.fileBytes) break;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") throw new Refusal("not_found", `There is no file ${file}.`);
    throw new Refusal("invalid", `${file} cannot be read: ${messageOf(error)}`);
  }
  return Buffer.concat(chunks).toString("utf8");
}

function openTerminal() {
  try {
    return process.stderr.isTTY ? new ReadStream(openSync("/dev/tty", "r")) : undefined;
  } catch {
    return undefined;
  }
}

/** Once standard input has brought the text, the answers can only come from the terminal itself, if there is one. */
export const askingTerminal = (): Pick<Cli, "interactive" | "ask"> => ({
  interactive: openTerminal()?.destroy() !== undefined,
  async ask(question) {
    const input = openTerminal() as ReadStream;
    const terminal = createInterface({ input, output: process.stderr });
    try {
      return (await terminal.question(printable(question))).trim();
    } finally {
      terminal.close();
      input.destroy();
    }
  },
});
