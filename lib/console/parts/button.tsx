import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";

interface Props {
  label: string;
  icon?: IconName;
  /** `icon` shows no text. */
  look?: "primary" | "danger" | "plain" | "icon";
  disabled?: boolean;
  /** While a promise that it gives is open, further presses do nothing. */
  onPress: () => unknown;
}

export function Button({ label, icon, look, disabled, onPress }: Props) {
  const [isBusy, setBusy] = useState(false);
  function press() {
    const work = isBusy || onPress();
    if (!(work instanceof Promise)) return;
    setBusy(true);
    void work.finally(() => setBusy(false));
  }
  const bare = look === "icon";
  return (
    <button
      type="button"
      class={look ? `button button-${look}` : "button"}
      disabled={disabled}
      aria-busy={isBusy}
      aria-label={bare ? label : undefined}
      title={bare ? label : undefined}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {!bare && label}
    </button>
  );
}
