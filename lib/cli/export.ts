import { Refusal } from "../protocol/refusal.ts";
import { Editor } from "../runner/tasks/editor.ts";
import { exportShared } from "../runner/tasks/export.ts";
import { isYes, SHARE_WORDS } from "../share/words.ts";
import type { Cli } from "./cli.ts";

export interface ExportOptions {
  all?: boolean;
  yes?: boolean;
}

export async function exportCommand(cli: Cli, keys: string[], { all = false, yes }: ExportOptions) {
  if (all === keys.length > 0) throw new Refusal("usage", "Give either names, ids or keywords, or --all.");
  const words = SHARE_WORDS[cli.language];
  const { shared, zones, leftOut, sensitive } = await exportShared(
    new Editor(cli.place, "user"),
    all ? undefined : keys,
  );
  for (const { name, reason } of leftOut) cli.note(words.leftOut(name, reason));
  if (sensitive.length) {
    const hits = sensitive.map(({ name, kind, text }) => `  "${name}": ${text} (${words.kinds[kind]})`);
    cli.note([words.sensitive, ...hits].join("\n"));
    if (!yes && !cli.interactive) throw new Refusal("forbidden", `${words.notExported} ${words.addYes}`);
    if (!yes && !isYes(await cli.ask(words.askExport))) throw new Refusal("forbidden", words.notExported);
  }
  cli.print(shared, () => JSON.stringify(shared, null, 2));
  cli.note(`${words.zones(zones)}\n${words.receiverPicks}`);
}
