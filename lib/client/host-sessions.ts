import type { EventType } from "../protocol/event-types.ts";

/** A conversation as the app has it now. A field that is left out keeps its last value. */
export interface SessionSnapshot {
  name?: string;
  cwd?: string;
  labels?: readonly string[];
  isFlagged?: boolean;
  status?: string;
  permissionMode?: string;
}

export interface SessionChange {
  type: EventType;
  data: Record<string, unknown>;
}

/** `before` with what `update` gives. The labels are copied, since an app may go on to change its array in place. */
export const merged = (before: SessionSnapshot | undefined, update: SessionSnapshot): SessionSnapshot => ({
  name: update.name ?? before?.name,
  cwd: update.cwd ?? before?.cwd,
  labels: update.labels ? [...update.labels] : before?.labels,
  isFlagged: update.isFlagged ?? before?.isFlagged ?? false,
  status: update.status ?? before?.status,
  permissionMode: update.permissionMode ?? before?.permissionMode,
});

/** The events that lead from one snapshot to the next. Each describes the session as it is afterwards. */
export function sessionChanges(sessionId: string, before: SessionSnapshot, after: SessionSnapshot): SessionChange[] {
  const { name: sessionName, cwd, labels, isFlagged, status: sessionStatus, permissionMode } = after;
  const session = { sessionId, sessionName, cwd, labels, isFlagged, sessionStatus, permissionMode };
  const change = (type: EventType, own = {}) => ({ type, data: { ...session, ...own } });
  const [had, has] = [new Set(before.labels), new Set(labels)];
  const changes = [
    ...[...had.difference(has)].map((label) => change("LabelRemove", { label })),
    ...[...has.difference(had)].map((label) => change("LabelAdd", { label })),
  ];
  if (before.isFlagged !== isFlagged) changes.push(change("FlagChange"));
  if (before.status !== sessionStatus) {
    changes.push(change("SessionStatusChange", { oldState: before.status, newState: sessionStatus }));
  }
  if (before.permissionMode !== permissionMode) {
    changes.push(change("PermissionModeChange", { oldMode: before.permissionMode, newMode: permissionMode }));
  }
  return changes;
}
