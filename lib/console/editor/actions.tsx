import { type EventType, isAgentEvent } from "../../protocol/event-types.ts";
import { fieldsOf, type Path, textOf } from "../entry.ts";
import { headers, lines, literal, plain, seconds, trimmed } from "../parts/codecs.ts";
import { Check, Select } from "../parts/inputs.tsx";
import { t } from "../preferences.ts";
import { ACTIONS, type Choices, choiceWords } from "../words/entry.ts";
import { subjectOf } from "../words/events.ts";
import { CheckAt, ChoiceAt, TextAt, usePlace } from "./form-context.tsx";
import { ItemList } from "./item-list.tsx";

const asTheyAre = (...words: string[]): Choices => Object.fromEntries(words.map((word) => [word, [word, word]]));
const METHODS = asTheyAre("POST", "GET", "PUT", "PATCH", "DELETE", "HEAD");
const FORMATS: Choices = { json: ["JSON", "JSON"], form: ["Form", "表单"], raw: ["Plain text", "纯文本"] };
const AUTHS: Choices = { "": ["None", "无"], bearer: ["Bearer token", "Bearer 令牌"], basic: ["Basic", "Basic"] };

interface Props {
  path: Path;
  /** A variable of this event, for a hint. */
  variable: string;
}

const Timeout = ({ path, byDefault }: { path: Path; byDefault?: string }) => (
  <TextAt
    path={[...path, "timeout"]}
    label={t("Timeout (seconds)", "超时（秒）")}
    codec={seconds}
    placeholder={byDefault}
  />
);

const More = () => <summary>{t("More options", "更多选项")}</summary>;

function CommandFields({ path, variable }: Props) {
  const sandbox = usePlace([...path, "sandbox"]);
  const hint = t(
    `Runs in bash. Event data is in variables such as ${variable}.`,
    `在 bash 中运行。事件数据在 ${variable} 等变量中。`,
  );
  return (
    <>
      <TextAt path={[...path, "command"]} rows={2} code hint={hint} />
      <details>
        <More />
        <div class="stack">
          <Timeout path={path} byDefault="60" />
          <CheckAt path={[...path, "gate"]} />
          <Check
            label={t("Run it inside the system's sandbox", "在系统沙箱中运行")}
            checked={sandbox.value !== undefined}
            onChange={(checked) => sandbox.onChange(checked ? {} : undefined)}
          />
          {sandbox.value !== undefined && (
            <>
              <TextAt
                path={[...path, "sandbox", "write"]}
                rows={2}
                code
                codec={lines}
                hint={t("One a line.", "每行一个。")}
              />
              <CheckAt path={[...path, "sandbox", "network"]} />
            </>
          )}
        </div>
      </details>
    </>
  );
}

function PromptFields({ path, variable }: Props) {
  const hint = t(
    `@name turns on a source or skill. Variables such as ${variable} are filled in.`,
    `用 @名称 启用源或技能；${variable} 等变量会被替换。`,
  );
  const byDefault = t("The workspace's default", "工作区默认");
  return (
    <>
      <TextAt path={[...path, "prompt"]} rows={4} hint={hint} />
      <details>
        <More />
        <div class="fields">
          <TextAt path={[...path, "llmConnection"]} codec={trimmed} placeholder={byDefault} />
          <TextAt path={[...path, "model"]} codec={trimmed} placeholder={byDefault} />
          <Timeout path={path} byDefault="1800" />
        </div>
      </details>
    </>
  );
}

function WebhookFields({ path }: Props) {
  const auth = usePlace([...path, "auth"]);
  const authType = textOf(fieldsOf(auth.value).type);
  const format = usePlace([...path, "bodyFormat"]).value;
  const hint = t(
    "Keep a secret in a $XIANTONG_WH_… variable on the machine, and write the variable here.",
    "请把密钥放在机器的 $XIANTONG_WH_… 变量中，这里只写变量名。",
  );
  return (
    <>
      <TextAt path={[...path, "url"]} code codec={trimmed} placeholder="https://" hint={hint} />
      <div class="fields">
        <ChoiceAt path={[...path, "method"]} choices={METHODS} byDefault="POST" />
        <ChoiceAt path={[...path, "bodyFormat"]} choices={FORMATS} byDefault="json" />
      </div>
      <TextAt path={[...path, "body"]} rows={3} code codec={format === "raw" ? plain : literal} />
      <details>
        <More />
        <div class="stack">
          <TextAt path={[...path, "headers"]} rows={2} code codec={headers} placeholder="Name: value" />
          <div class="fields">
            <Select
              label={auth.label}
              choices={AUTHS}
              value={authType}
              onChange={(type) => auth.onChange(type ? { type } : undefined)}
            />
            {authType === "bearer" && <TextAt path={[...path, "auth", "token"]} code />}
            {authType === "basic" && <TextAt path={[...path, "auth", "username"]} code />}
            {authType === "basic" && <TextAt path={[...path, "auth", "password"]} code />}
            <Timeout path={path} />
          </div>
          <CheckAt path={[...path, "captureResponse"]} />
        </div>
      </details>
    </>
  );
}

export function Actions({ type }: { type: EventType | undefined }) {
  const key = type === "SchedulerTick" ? "localDate" : (subjectOf(type ?? "") ?? "sessionName");
  const variable = `$XIANTONG_${key.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
  const offered = Object.keys(ACTIONS).filter((kind) => kind !== "prompt" || !type || !isAgentEvent(type));
  const fields = (kind: string, path: Path) => {
    const Fields = kind === "prompt" ? PromptFields : kind === "command" ? CommandFields : WebhookFields;
    return <Fields path={path} variable={variable} />;
  };
  return (
    <ItemList
      path={["actions"]}
      kindKey="type"
      kinds={ACTIONS}
      offers={offered.map((kind) => [choiceWords(ACTIONS, kind), { type: kind }])}
      fields={fields}
    />
  );
}
