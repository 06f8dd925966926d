import { Button } from "./parts/button.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import { language, type Phrase, t, theme } from "./preferences.ts";
import { href, route } from "./route.ts";
import { session } from "./session.ts";
import { status } from "./workspace.ts";

const SECTIONS: [section: string, icon: IconName, name: Phrase][] = [
  ["automations", "app", ["Automations", "自动化"]],
  ["week", "schedule", ["Week ahead", "未来一周"]],
  ["why", "help", ["Why not?", "触发诊断"]],
  ["share", "share", ["Share", "分享"]],
  ["machines", "machine", ["Machines", "机器"]],
];

const THEMES = {
  auto: { name: ["Theme: system", "主题：跟随系统"], next: "dark" },
  dark: { name: ["Theme: dark", "主题：深色"], next: "light" },
  light: { name: ["Theme: light", "主题：浅色"], next: "auto" },
} as const;

export const Brand = () => (
  <div class="brand">
    <Icon name="app" />
    <div>
      <strong>xiantong</strong>
      {session.value && <small title={t("Workspace", "工作区")}>{session.value.workspace}</small>}
    </div>
  </div>
);

export function Switches() {
  const { name, next } = THEMES[theme.value];
  return (
    <div class="switches row">
      <button
        type="button"
        class="button button-plain"
        lang={t("zh-CN", "en")}
        onClick={() => language.choose(language.value === "zh" ? "en" : "zh")}
      >
        {t("中文", "English")}
      </button>
      <Button look="icon" icon="theme" label={t(name[0], name[1])} onPress={() => theme.choose(next)} />
    </div>
  );
}

export function Navigation() {
  const current = SECTIONS.find(([section]) => section === route.value[0])?.[0] ?? "automations";
  const { runners = [], conflicts = [] } = status.value ?? {};
  const toSettle = conflicts.length + runners.flatMap(({ awaitingTrust }) => awaitingTrust).length;
  return (
    <header class="side">
      <Brand />
      <nav>
        {SECTIONS.map(([section, icon, name]) => (
          <a key={section} href={href(section)} aria-current={section === current ? "page" : undefined}>
            <Icon name={icon} />
            {t(...name)}
            {section === "machines" && toSettle > 0 && <span class="badge warn">{toSettle}</span>}
          </a>
        ))}
      </nav>
      <Switches />
    </header>
  );
}
