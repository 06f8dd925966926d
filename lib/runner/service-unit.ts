import { join } from "node:path";
import { digest } from "../protocol/digest.ts";
import type { Place } from "./place.ts";

/** How the system's service manager keeps one home's xta going. */
export interface ServiceUnit {
  file: string;
  text: string;
  /** Commands, to be run in order. Those of `stop` may fail where nothing is installed. */
  start: string[][];
  stop: string[][];
  notes: string[];
}

const systemdText = (text: string) => JSON.stringify(text).replaceAll("%", "%%");
const xmlText = (text: string) =>
  `<string>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;

export function serviceUnit(place: Place, command: string[], platform: NodeJS.Platform, uid: number): ServiceUnit {
  // PATH is the installing shell's, so that agents and programs are found as they are there.
  const variables = Object.entries({ XIANTONG_HOME: place.home, PATH: place.env.PATH ?? "/usr/bin:/bin" });
  const suffix = place.home === join(place.userHome, ".xiantong") ? "" : `-${digest(place.home).slice(0, 8)}`;
  const secrets = join(place.privateDir, "service.env");
  const words = command.toSpliced(1, 0, `--env-file-if-exists=${secrets}`);
  const secretsNote = `It does not see your shell's variables: put API keys and XIANTONG_WH_ secrets in ${secrets}, as NAME=value lines.`;

  if (platform === "darwin") {
    const label = `io.xiantong.xta${suffix}`;
    const [file, log] = [
      join(place.userHome, "Library/LaunchAgents", `${label}.plist`),
      join(place.privateDir, "service.log"),
    ];
    const text = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${xmlText(label)}
  <key>ProgramArguments</key><array>${words.map(xmlText).join("")}</array>
  <key>EnvironmentVariables</key><dict>${variables.map(([name, value]) => `<key>${name}</key>${xmlText(value)}`).join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>StandardErrorPath</key>${xmlText(log)}
</dict>
</plist>
`;
    const notes = [`Its log is ${log}.`, secretsNote];
    return {
      file,
      text,
      start: [["launchctl", "bootstrap", `gui/${uid}`, file]],
      stop: [["launchctl", "bootout", `gui/${uid}/${label}`]],
      notes,
    };
  }

  const name = `xta${suffix}.service`;
  const text = `[Unit]
Description=xiantong automations
StartLimitIntervalSec=0

[Service]
ExecStart=${words.map((word) => systemdText(word).replaceAll("$", () => "$$")).join(" ")}
${variables.map((variable) => `Environment=${systemdText(variable.join("="))}`).join("\n")}
Restart=always
RestartSec=2
KillMode=mixed

[Install]
WantedBy=default.target
`;
  const systemctl = (...args: string[]) => ["systemctl", "--user", ...args];
  return {
    file: join(place.env.XDG_CONFIG_HOME || join(place.userHome, ".config"), "systemd/user", name),
    text,
    start: [systemctl("daemon-reload"), systemctl("enable", "--now", name)],
    stop: [systemctl("disable", "--now", name)],
    notes: [
      `Read its log with: journalctl --user -u ${name}`,
      "To keep it going while you are logged out: loginctl enable-linger",
      secretsNote,
    ],
  };
}
