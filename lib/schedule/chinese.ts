import { type Dates, hourSpans, type Pace, type Phrases, plainDays, spans } from "./phrases.ts";
import type { Weekday } from "./rule.ts";

const UNITS = { MINUTELY: "分钟", HOURLY: "小时", DAILY: "天", WEEKLY: "周", MONTHLY: "月", YEARLY: "年" };

const dayName = (day: number) => `周${"一二三四五六日"[day - 1]}`;
const list = (items: string[]) => items.join("、");
const every = (count: number, unit: string) =>
  count === 1 ? `每${unit}` : `每${count}${unit === "月" ? "个月" : unit}`;

const ordinal = (nth: number, unit: string) =>
  nth === -1 ? `最后一${unit}` : `${nth < 0 ? "倒数" : ""}第${Math.abs(nth)}${unit}`;
const ordinals = (values: number[], unit: string) => list(spans(values, (nth) => ordinal(nth, unit), "至"));

function weekdayList(weekdays: Weekday[]) {
  const plain = weekdays.filter(({ nth }) => !nth).map(({ day }) => day);
  const counted = weekdays.flatMap(({ day, nth }) => (nth ? ordinal(nth, "个") + dayName(day) : []));
  return plainDays(weekdays) === "12345" ? "工作日" : list([...spans(plain, dayName, "至"), ...counted]);
}

function datesText({ frequency, interval, months, weeks, yearDays, monthDays, weekdays, nthOfWeekdays }: Dates) {
  const inMonths = months ? list(spans(months, (month) => `${month}月`, "至")) : "";
  const named = weekdays ? (nthOfWeekdays ? ordinals(nthOfWeekdays, "个") : "") + weekdayList(weekdays) : "";
  const dates = [
    yearDays && ordinals(yearDays, "天"),
    monthDays && list(spans(monthDays, (day) => (day < 0 ? ordinal(day, "天") : `${day}日`), "至")),
  ].filter(Boolean);
  const inWeeks = weeks ? ordinals(weeks, "周") : "";
  const days = dates.length
    ? `${inWeeks}${dates.join("且为")}${named && `（限${named}）`}`
    : [inWeeks, named].filter(Boolean).join("的");
  const period = every(interval, UNITS[frequency]);
  if (frequency === "YEARLY")
    return `${period}${interval > 1 ? "的" : ""}${inMonths}${days && months && months.length > 1 ? "的" : ""}${days}`;
  const during = inMonths && `${inMonths}的`;
  if (!days) return during + period;
  if (interval === 1 && frequency === "WEEKLY" && days === named && !nthOfWeekdays) {
    return during + (named === "工作日" ? named : `每${named}`);
  }
  return `${during}${period}${interval === 1 && frequency === "MONTHLY" ? "" : "的"}${days}`;
}

function paceText({ unit, every: count, minutes, hours, seconds }: Pace) {
  return [
    hours && `${list(hourSpans(hours).map((span) => span.join("至")))} `,
    every(count, unit === "hour" ? "小时" : "分钟"),
    minutes && (minutes.join() === "0" ? "整点" : `的第${list(spans(minutes, String, "至"))}分`),
    seconds && `的第${list(seconds.map(String))}秒`,
  ].join("");
}

export const chinese: Phrases = {
  once: (when) => `${when} 执行一次`,
  atTimes: (dates, times) => `${datesText(dates)} ${list(times)}`,
  atPace: (pace, dates) => (dates ? `${datesText(dates)} ${paceText(pace)}` : paceText(pace)),
  positions: (positions, frequency) => `只取每${UNITS[frequency]}的${ordinals(positions, "次")}`,
  count: (count) => (count === 1 ? "仅一次" : `共${count}次`),
  from: (when) => `自 ${when} 起`,
  until: (when) => `至 ${when} 止`,
  except: (whens, more) => `${list(whens)} ${more ? `等${whens.length + more}项` : ""}除外`,
  inZone: (zone) => `（${zone} 时间）`,
  comma: "，",
  semicolon: "；以及",
};
