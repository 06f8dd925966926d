import type { ComponentChildren } from "preact";
import { t } from "../preferences.ts";
import { command } from "../session.ts";
import { Button } from "./button.tsx";
import { attempt } from "./toast.tsx";

export const copy = (text: string) => attempt(() => navigator.clipboard.writeText(text), t("Copied", "已复制"));

/** Output, a command or a prompt, with its line breaks. */
export const TextBlock = ({ prose, children }: { prose?: boolean; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a long one scrolls, which a keyboard must be able to do
  <pre class={prose ? "block prose" : "block"} tabIndex={0}>
    {children}
  </pre>
);

/** An `xta` command to run in a terminal. */
export const Command = ({ words }: { words: string }) => (
  <div class="command">
    <code>{command(words)}</code>
    <Button look="icon" icon="copy" label={t("Copy the command", "复制命令")} onPress={() => copy(command(words))} />
  </div>
);
