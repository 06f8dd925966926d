import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { DetailPage } from "./detail/page.tsx";
import { EditPage, NewPage } from "./editor/page.tsx";
import { ExplainPage } from "./explain.tsx";
import { ListPage } from "./list/page.tsx";
import { MachinesPage } from "./machines.tsx";
import { Brand, Navigation, Switches } from "./navigation.tsx";
import { Confirmation } from "./parts/dialog.tsx";
import { Notice } from "./parts/page.tsx";
import { Command } from "./parts/text-block.tsx";
import { Toast } from "./parts/toast.tsx";
import { t } from "./preferences.ts";
import { href, route } from "./route.ts";
import { connection, session } from "./session.ts";
import { SharePage } from "./share/page.tsx";
import { WeekPage } from "./week.tsx";
import { status, useStatus } from "./workspace.ts";

function Page({ steps: [section, id, verb] }: { steps: string[] }) {
  if (section === "automations" && id) return verb === "edit" ? <EditPage id={id} /> : <DetailPage id={id} />;
  if (section === "new") return <NewPage example={id} />;
  if (section === "week") return <WeekPage />;
  if (section === "why") return <ExplainPage about={id} />;
  if (section === "share") return <SharePage isImport={id === "import"} />;
  return section === "machines" ? <MachinesPage /> : <ListPage />;
}

function Banner() {
  const state = connection.value;
  return (
    <div class="banner" role="alert">
      {state === "unreachable" && (
        <Notice tone="bad" title={t("The service cannot be reached.", "无法连接到服务。")}>
          <p>
            {t(
              "What you see may be out of date. What you typed is kept, and the page keeps trying.",
              "页面内容可能已过时。你输入的内容会保留，页面会自动重试。",
            )}
          </p>
        </Notice>
      )}
      {state === "expired" && (
        <Notice tone="warn" title={t("Your session has ended.", "登录已过期。")}>
          <p>
            {t(
              "Run this in a terminal, then come back to this tab. What you typed is kept.",
              "请在终端运行以下命令，然后回到此标签页。你输入的内容会保留。",
            )}
          </p>
          <Command words="console" />
        </Notice>
      )}
      {status.value?.runners
        .filter(({ online, fileProblem }) => online && fileProblem)
        .map(({ name, fileProblem }) => (
          <Notice
            key={name}
            tone="warn"
            title={t(
              `The file on “${name}” is broken, so its last good version is in force.`,
              `“${name}”上的配置文件有误，目前沿用上一个可用版本。`,
            )}
          >
            <p>{fileProblem}</p>
          </Notice>
        ))}
    </div>
  );
}

function SignedOut() {
  const state = connection.value;
  if (state === "signing-in") return null;
  return (
    <main class="signed-out">
      <div class="card padded stack">
        <Brand />
        <h1>{t("Sign in from a terminal", "从终端登录")}</h1>
        {state === "expired" && (
          <Notice tone="warn" title={t("That link was used already, or has expired.", "该链接已被使用或已过期。")} />
        )}
        {state === "unreachable" && (
          <Notice tone="bad" title={t("The service cannot be reached.", "无法连接到服务。")} />
        )}
        <p class="muted">{t("This command opens the console, signed in.", "运行以下命令，即可打开已登录的控制台。")}</p>
        <Command words="console" />
      </div>
      <Switches />
    </main>
  );
}

/** A new page starts at its top, for eyes and for the keyboard. */
function Main({ address, children }: { address: string; children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  const shown = useRef(address);
  useLayoutEffect(() => {
    if (shown.current === address) return;
    shown.current = address;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [address]);
  return (
    <main ref={main} tabIndex={-1}>
      <Banner />
      <div key={address} class="page stack">
        {children}
      </div>
    </main>
  );
}

function SignedIn() {
  useStatus();
  return (
    <div class="frame">
      <Navigation />
      <Main address={href(...route.value)}>
        <Page steps={route.value} />
      </Main>
    </div>
  );
}

export const App = () => (
  <>
    {session.value ? <SignedIn /> : <SignedOut />}
    <Confirmation />
    <Toast />
  </>
);
