import { endOf, parseMoment, startOf } from "./moment.ts";
import { quoted } from "./rule.ts";
import { checkZone } from "./zone.ts";

export interface TimingProblem {
  field: "cron" | "rrule" | "scheduledAt" | "validFrom" | "validUntil" | "timezone";
  message: string;
  fix?: string;
}

export const notADate = (field: TimingProblem["field"], text: string): TimingProblem => ({
  field,
  message: `${quoted(text)} is not a real date or date-time`,
  fix: 'write it as "2027-03-20", "2027-03-20T14:30" or "2027-03-20T14:30:00+08:00"',
});

/** The span in which an automation may fire. Both ends are inclusive. */
export function checkValidity(timing: {
  validFrom?: string;
  validUntil?: string;
  timezone: string;
}): { from?: number; until?: number } | { problems: TimingProblem[] } {
  const problems: TimingProblem[] = [];
  const wrongZone = checkZone(timing.timezone);
  if (wrongZone) problems.push({ field: "timezone", message: wrongZone });
  const [first, last] = (["validFrom", "validUntil"] as const).map((field) => {
    const text = timing[field];
    const moment = text === undefined ? undefined : parseMoment(text);
    if (text !== undefined && !moment) problems.push(notADate(field, text));
    return moment;
  });
  if (problems.length) return { problems };
  // A rule that starts at validFrom has its first slot on the whole second.
  const from = first && Math.floor(startOf(first, timing.timezone) / 1000) * 1000;
  const until = last && endOf(last, timing.timezone);
  if (from === undefined || until === undefined || from <= until) return { from, until };
  const message = "validUntil is before validFrom, so this can never fire";
  return { problems: [{ field: "validUntil", message, fix: "swap them, or move one" }] };
}
