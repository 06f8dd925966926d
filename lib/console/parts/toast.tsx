import { signal } from "@preact/signals";
import { messageOf, type Refusal } from "../../protocol/refusal.ts";
import { t } from "../preferences.ts";
import { refresh } from "../session.ts";
import { Button } from "./button.tsx";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 4000;
const toast = signal<{ text: string; failure?: string } | undefined>(undefined);

export function announce(text: string) {
  const shown = { text };
  toast.value = shown;
  setTimeout(() => {
    if (toast.peek() === shown) toast.value = undefined;
  }, SHOWN_MS);
}

/** Does what the user asked for, and says how it went. A failure stays until it is closed. */
export async function attempt(work: () => Promise<unknown>, done?: string) {
  try {
    toast.value = undefined;
    await work();
    if (done) announce(done);
    return true;
  } catch (error) {
    // A request whose answer was lost may have been carried out.
    const text = (error as Refusal).passing
      ? t("The service did not confirm it. Try again.", "服务没有确认这次操作，请重试。")
      : t("That did not work.", "操作未成功。");
    toast.value = { text, failure: messageOf(error) };
    return false;
  } finally {
    refresh();
  }
}

export function Toast() {
  const shown = toast.value;
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class={`toast ${shown.failure ? "bad" : "good"}`}>
          <Icon name={shown.failure ? "alert" : "check"} />
          <div>
            {shown.text}
            {shown.failure && <p lang="en">{shown.failure}</p>}
          </div>
          {shown.failure && (
            <Button look="icon" icon="cross" label={t("Close", "关闭")} onPress={() => (toast.value = undefined)} />
          )}
        </div>
      )}
    </div>
  );
}
