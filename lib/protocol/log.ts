export interface Log {
  info(message: string): void;
  warn(message: string): void;
}

/** Users' text with its control characters made visible, so that it cannot drive a terminal or forge a log line. */
export const printable = (text: string, keep = "") =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    keep.includes(character)
      ? character
      : character === "\n"
        ? "\\n"
        : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** The log of one workspace's automations. */
export function workspaceLog(log: Log, workspace: string): Log {
  const line = (message: string) => `[automations] ${workspace}: ${printable(message)}`;
  return { info: (message) => log.info(line(message)), warn: (message) => log.warn(line(message)) };
}
