import { useState } from "preact/hooks";
import type { AutomationView } from "../../protocol/messages.ts";
import { setEnabled } from "../changes.ts";
import { t } from "../preferences.ts";

/** Moves at once, and moves back if the save fails. */
export function EnabledSwitch({ automation }: { automation: AutomationView }) {
  const [flipped, setFlipped] = useState<AutomationView>();
  const isSaving = flipped?.version === automation.version;
  if (flipped && !isSaving) setFlipped(undefined);
  async function flip() {
    if (isSaving) return;
    setFlipped(automation);
    if (!(await setEnabled([automation], !automation.enabled))) setFlipped(undefined);
  }
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-checked={automation.enabled !== isSaving}
      aria-busy={isSaving}
      aria-label={t(`Enabled: ${automation.name}`, `启用：${automation.name}`)}
      onClick={flip}
    />
  );
}
