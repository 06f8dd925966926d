import type { Automation, Rule } from "../config/automation.ts";
import { findingText, stops } from "../config/finding.ts";
import { foreignAuthor, trustKey, untrustedReason } from "../config/trust.ts";
import type { Offer } from "../protocol/work.ts";
import { clip } from "../rules/output.ts";
import { commandObjection } from "./actions/command.ts";
import { isApproved } from "./asks.ts";
import { ownFolders } from "./execute.ts";
import type { Place } from "./place.ts";
import { fileProblem, type View } from "./workspace/view.ts";

export type Admission =
  | { verdict: "run"; automation: Automation & { rule: Rule }; approved: boolean }
  /** Not now, and perhaps on another machine. */
  | { verdict: "hold"; reason: string }
  /** Never. */
  | { verdict: "skip"; reason: string };

export interface Knowledge {
  view: View;
  /** Whether the view holds all that the service had when it was last asked. */
  complete: boolean;
}

/** What this machine does with a run, by its own file and records alone. */
export function admit(
  place: Place,
  runner: string,
  { view, complete }: Knowledge,
  offer: Offer,
  skewMs: number,
): Admission {
  const hold = (reason: string) => ({ verdict: "hold", reason: `On "${runner}": ${reason}` }) as const;
  const automation = view.compiled.byId.get(offer.automationId);
  if (!automation || (!automation.enabled && !offer.test)) {
    const isSure = complete && (automation !== undefined || !view.file.unreadable.length);
    if (!isSure)
      return hold(
        fileProblem(view) ??
          "its automations.json, which is not in sync with the service, lacks it or has it disabled.",
      );
    return {
      verdict: "skip",
      reason: `The automation was ${automation ? "disabled" : "deleted"} before this run could start.`,
    };
  }
  const { rule } = automation;
  if (!rule)
    return hold(`the automation has become invalid. ${automation.findings.filter(stops).map(findingText).join(" ")}`);
  if ((rule.entry.runner ?? runner) !== runner)
    return hold(`the automation is now for the runner "${rule.entry.runner}".`);
  const author = foreignAuthor(view.records.trust, automation);
  if (author) return hold(`it is not trusted. ${untrustedReason(author, automation.id)}`);

  const commands =
    rule.entry.permissionMode === "ask" ? rule.entry.actions.filter((action) => action.type === "command") : [];
  const unsafe = commands.filter((action) =>
    ownFolders(place, rule).some((cwd) => commandObjection(action, place, cwd)),
  );
  if (unsafe.length) {
    const question = approvalQuestion(runner, offer.id, unsafe.map(({ command }) => command).join("\n"));
    if (
      !isApproved(place, offer.id, {
        question,
        subject: trustKey(automation),
        until: offer.at - skewMs + rule.maxLateMs,
      })
    )
      return { verdict: "hold", reason: question };
  }
  return { verdict: "run", automation: automation as Automation & { rule: Rule }, approved: unsafe.length > 0 };
}

export const approvalQuestion = (runner: string, runId: string, what: string) =>
  `It waits for approval on "${runner}" (xta approve ${runId}): ${clip(what, 7000)}`;
