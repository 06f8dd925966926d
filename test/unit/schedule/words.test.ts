import { expect, test } from "vitest";
import { describeSchedule } from "../../../lib/schedule/words.ts";
import { compiled } from "./generators.ts";

test.each([
  [{ cron: "0 9 * * 1-5" }, "Every weekday at 09:00", "工作日 09:00"],
  [{ cron: "*/5 9-11 * * 1-5" }, "Every 5 minutes from 09:00 to 11:59, every weekday", "工作日 09:00至11:59 每5分钟"],
  [{ cron: "0 */2 * * *" }, "Every 2 hours on the hour", "每2小时整点"],
  [{ cron: "0 9 * * 2#2" }, "Every month on the 2nd Tuesday at 09:00", "每月第2个周二 09:00"],
  [{ cron: "0 9 1 1,7 *" }, "Every year on the 1st of January and July at 09:00", "每年1月、7月的1日 09:00"],
  [
    { cron: "0 0 L * 5" },
    "Every month on the last day at 00:00; and every Friday at 00:00",
    "每月最后一天 00:00；以及每周五 00:00",
  ],
  [{ rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU;BYHOUR=9" }, "Every 2 weeks on Sunday at 09:00", "每2周的周日 09:00"],
  [
    { rrule: "FREQ=WEEKLY;BYDAY=SU,MO,TU,WE,TH,FR,SA;BYHOUR=9,21" },
    "Every day at 09:00 and 21:00",
    "每天 09:00、21:00",
  ],
  [{ rrule: "FREQ=HOURLY;INTERVAL=24;BYMINUTE=0" }, "Every day at 03:00", "每天 03:00"],
  [{ rrule: "FREQ=MINUTELY;INTERVAL=20;COUNT=3" }, "Every 20 minutes, 3 times in all", "每20分钟，共3次"],
  [
    { rrule: "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17" },
    "Every month on the last weekday at 17:00",
    "每月最后一个工作日 17:00",
  ],
  [
    { rrule: "DTSTART;TZID=Asia/Tokyo:20270104T090000\nRRULE:FREQ=DAILY\nEXDATE:20270105", validUntil: "2027-02-01" },
    "Every day at 09:00 (Asia/Tokyo time), from 2027-01-04, until 2027-02-01, except 2027-01-05",
    "每天 09:00（Asia/Tokyo 时间），自 2027-01-04 起，至 2027-02-01 止，2027-01-05 除外",
  ],
  [{ scheduledAt: "2027-03-20T14:30+08:00" }, "Once on 2027-03-20 at 06:30", "2027-03-20 06:30 执行一次"],
])("%j is put in words", (timing, english, chinese) => {
  expect(["en", "zh"].map((language) => describeSchedule(compiled(timing), language))).toEqual([english, chinese]);
});
