import { mkdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Refusal } from "../protocol/refusal.ts";
import { readView } from "../runner/workspace/view.ts";
import { builtFile } from "./built-files.ts";
import type { Cli } from "./cli.ts";

const FIRST_FILE = `{
  "$schema": ${JSON.stringify(pathToFileURL(builtFile("automations.schema.json")))},
  "version": 2,
  "automations": {
    // Each event has a list of automations. A saved edit takes effect at once.
    "LabelAdd": [
      {
        "name": "Log added labels",
        "actions": [{ "type": "command", "command": "echo \\"Label added: $XIANTONG_LABEL\\" >> ~/xiantong-automations.log" }]
      }
    ]
  }
}
`;

export function init(cli: Cli) {
  const { file, workspaceDir } = cli.place;
  mkdirSync(workspaceDir, { recursive: true });
  // A first file in place of one that has gone missing would sync as "delete everything".
  const lastGood = readView(cli.place).file;
  const isRestored = lastGood.entries.length > 0;
  try {
    writeFileSync(file, isRestored ? lastGood.text : FIRST_FILE, { flag: "wx" });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST"
      ? new Refusal("conflict", `${file} is already there, and was left as it is.`)
      : error;
  }
  cli.print({ file, restored: isRestored }, () =>
    isRestored ? `Put back the last good version of ${file}` : `Wrote ${file}`,
  );
  if (!cli.json && !isRestored)
    cli.note(
      `Next: start \`xta up\`, and in another terminal try\n  xta emit LabelAdd --data '{"label":"urgent"}'\n  xta history`,
    );
}
