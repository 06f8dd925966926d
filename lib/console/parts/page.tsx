import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../preferences.ts";
import type { Answer } from "../use-answer.ts";
import type { Tone } from "../words/runs.ts";
import { Icon, type IconName } from "./icon.tsx";

interface HeadingProps {
  title: string;
  text?: string;
  back?: { href: string; label: string };
  children?: ComponentChildren;
}

export function Heading({ title, text, back, children }: HeadingProps) {
  useEffect(() => {
    document.title = `${title} · xiantong`;
  }, [title]);
  return (
    <header class="heading">
      {back && (
        <a class="back" href={back.href}>
          <Icon name="back" />
          <span>{back.label}</span>
        </a>
      )}
      <div class="heading-text">
        <h1>{title}</h1>
        {text && <p class="muted">{text}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}

export const Card = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section class="card padded stack" aria-label={title}>
    <h2>{title}</h2>
    {children}
  </section>
);

export const Notice = ({ tone, title, children }: { tone: Tone; title: string; children?: ComponentChildren }) => (
  <div class={`notice ${tone}`}>
    <Icon name={tone === "good" ? "check" : tone === "bad" || tone === "warn" ? "alert" : "help"} />
    <div class="stack tight">
      <strong>{title}</strong>
      {children}
    </div>
  </div>
);

export const Empty = ({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) => (
  <div class="card empty">
    <Icon name={icon} />
    <h2>{title}</h2>
    {children}
  </div>
);

/** Stands in for an answer that has not come. */
export function Pending({ answer: { refusal } }: { answer: Answer<unknown> }) {
  if (!refusal) return <p class="loading muted">{t("Loading…", "加载中…")}</p>;
  const title =
    refusal.code === "not_found" ? t("It no longer exists.", "它已不存在。") : t("That did not work.", "操作未成功。");
  return (
    <Notice tone="bad" title={title}>
      <p class="lines" lang="en">
        {refusal.message}
      </p>
    </Notice>
  );
}
