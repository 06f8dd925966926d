import type { RunStatus } from "../../protocol/run.ts";
import { t } from "../preferences.ts";
import { STATUSES, type Tone } from "../words/runs.ts";
import { formatTime, relative } from "../words/time.ts";
import { Icon, type IconName } from "./icon.tsx";

export const Badge = ({ tone, icon, text }: { tone: Tone; icon?: IconName; text: string }) => (
  <span class={`badge ${tone}`}>
    {icon && <Icon name={icon} />}
    {text}
  </span>
);

export function StatusBadge({ status }: { status: RunStatus }) {
  const { tone, icon, name } = STATUSES[status];
  return <Badge tone={tone} icon={icon} text={t(...name)} />;
}

export const Ago = ({ at }: { at: string }) => (
  <time class="muted" dateTime={at} title={formatTime(at, "exact")}>
    {relative(at)}
  </time>
);
