import { DAY, HOUR, MINUTE } from "../../protocol/limits.ts";
import { t } from "../preferences.ts";

export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const ZONES = Intl.supportedValuesOf("timeZone");

const STYLES = {
  clock: { hour: "2-digit", minute: "2-digit" },
  weekday: { weekday: "short" },
  date: { month: "short", day: "numeric" },
  moment: { weekday: "short", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
  distant: { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
  exact: { dateStyle: "medium", timeStyle: "medium" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

const locale = () => t("en-GB", "zh-CN");
const formats = new Map<string, Intl.DateTimeFormat>();

export function formatTime(at: string | number, style: keyof typeof STYLES, timeZone = browserZone) {
  const key = `${locale()} ${style} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale(), { ...STYLES[style], timeZone });
  formats.set(key, format);
  return format.format(new Date(at));
}

/** A day and a time, with the year where that is not plain. */
export const moment = (at: string, zone?: string) =>
  formatTime(at, Math.abs(Date.parse(at) - Date.now()) > 180 * DAY ? "distant" : "moment", zone);

export function relative(at: string) {
  const ms = Date.parse(at) - Date.now();
  const size = Math.abs(ms);
  if (size < MINUTE) return ms > 2000 ? t("within a minute", "1分钟内") : t("just now", "刚刚");
  const [unit, length] =
    size < HOUR ? (["minute", MINUTE] as const) : size < 2 * DAY ? (["hour", HOUR] as const) : (["day", DAY] as const);
  return new Intl.RelativeTimeFormat(locale()).format(Math.round(ms / length), unit);
}

export function duration(ms: number) {
  if (ms < 1000) return `${Math.round(ms)} ${t("ms", "毫秒")}`;
  if (ms < MINUTE) return `${(ms / 1000).toFixed(1)} ${t("s", "秒")}`;
  return `${Math.floor(ms / MINUTE)} ${t("min", "分")} ${Math.floor((ms % MINUTE) / 1000)} ${t("s", "秒")}`;
}

/** The browser's wall clock, as a `datetime-local` input takes it. */
export const wallClock = (at: Date) =>
  new Date(at.getTime() - at.getTimezoneOffset() * MINUTE).toISOString().slice(0, 19);
