const KIB = 1024;

export const LIMITS = {
  fileBytes: 1024 * KIB,
  automations: 1000,
  requestBytes: 1024 * KIB,
  eventsPerRequest: 100,
  /** With the largest events, escaped once more, the reply stays within Lambda's 6 MB. */
  claimsPerRequest: 32,
  eventBytes: 64 * KIB,
  outputBytes: 16 * KIB,
  matcherLength: 500,
  listItems: 1000,
  conditionLevels: 8,
  jsonDepth: 64,
  chainRuns: 5,
  historyPerAutomation: 20,
  historyTotal: 1000,
} as const;

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
