import type { Issue } from "../../protocol/configuration.ts";
import { stepsOf } from "../entry.ts";
import { Notice } from "../parts/page.tsx";
import { Issues } from "../parts/verdicts.tsx";
import { t } from "../preferences.ts";
import { placeWords } from "../words/entry.ts";

export const isMissing = ({ message }: Issue) => message.endsWith(" is missing.");

/** An input that is still empty is something to do, not a mistake. */
export function Findings({ issues }: { issues: Issue[] }) {
  if (!issues.length) return <Notice tone="good" title={t("No issues", "没有问题")} />;
  const missing = issues.filter(isMissing);
  return (
    <>
      {missing.length > 0 && (
        <Notice tone="busy" title={t("Still to fill in", "还需填写")}>
          {missing.map(({ path }) => (
            <p key={path}>{placeWords(stepsOf(path))}</p>
          ))}
        </Notice>
      )}
      {missing.length < issues.length && <Issues issues={issues.filter((issue) => !isMissing(issue))} />}
    </>
  );
}
