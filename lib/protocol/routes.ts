/** Each scope includes the ones before it. */
export const SCOPES = ["emit", "runner", "admin"] as const;
export type Scope = (typeof SCOPES)[number];

export interface Route {
  method: "GET" | "POST" | "DELETE";
  /** Under `/v1/workspaces/{workspace}`. A `:name` is taken from the input; the rest of that is the query or the body. */
  path: string;
  /** The least scope that may call it. `ticket` is a console's sign-in ticket; `machine` is the owner of an `xta up`. */
  needs: Scope | "ticket" | "machine";
  summary: string;
}

const route = (method: Route["method"], path: string, needs: Route["needs"], summary: string): Route => ({
  method,
  path,
  needs,
  summary,
});

// An automation's id is free text, so it never stands in a path: API Gateway decodes paths before it passes them on.
export const ROUTES = {
  emit: route(
    "POST",
    "/events",
    "emit",
    "Post one event or up to 100. A 202 means that each match will run or leave a record.",
  ),
  status: route("GET", "/status", "runner", "The workspace's zone, runners and sync conflicts."),
  diagnose: route("GET", "/diagnosis", "runner", "Stuck runs and missing schedules."),

  listAutomations: route("GET", "/automations", "runner", "Every automation, invalid ones too, by last run."),
  getAutomation: route("GET", "/automation", "runner", "One automation."),
  testAutomation: route("POST", "/tests", "runner", "Start a run with a sample or given event."),
  edit: route("POST", "/changes", "runner", "Create, change or delete automations: all or, with a 409, none."),
  sync: route("POST", "/sync", "runner", "Merge a machine's edits, and fetch those of others."),
  settleConflict: route("POST", "/conflicts/:id", "runner", "Choose one side of a sync conflict."),
  validate: route("POST", "/validation", "runner", "The issues and next runs of an entry that is not saved yet."),
  explain: route("POST", "/explanation", "runner", "Why each automation would fire for an event, or not."),
  upcoming: route("GET", "/upcoming", "runner", "The slots of the coming days."),
  exportTasks: route("POST", "/export", "runner", "Tasks in the share format, with the sensitive scan."),
  previewImport: route("POST", "/import-preview", "runner", "The tasks in a pasted text, with their warnings."),

  history: route("GET", "/runs", "runner", "Runs, newest first, unfinished ones included."),
  getRun: route("GET", "/runs/:id", "runner", "One run, with its whole event."),
  cancelRun: route("POST", "/runs/:id/cancel", "runner", "Cancel a run, or refuse a waiting one."),

  poll: route("POST", "/work/poll", "runner", "Say that a runner is there, and list the runs that it could take."),
  claim: route("POST", "/work/claims", "runner", "Take runs. A repeat with the same claim token succeeds."),
  report: route("POST", "/work/reports", "runner", "Heartbeats, results, and why a run waits."),

  createToken: route("POST", "/tokens", "admin", "Make a token. It is shown once."),
  listTokens: route("GET", "/tokens", "admin", "The workspace's tokens, without their secrets."),
  revokeToken: route("DELETE", "/tokens/:id", "admin", "Revoke a token."),
  createInbound: route("POST", "/inbound", "admin", "Make an inbound hook. Its URL is shown once."),
  listInbound: route("GET", "/inbound", "admin", "The workspace's inbound hooks."),
  revokeInbound: route("DELETE", "/inbound/:name", "admin", "Revoke an inbound hook."),
  createTicket: route("POST", "/tickets", "runner", "A ticket that signs one console in, within two minutes."),
  signIn: route("POST", "/sessions", "ticket", "Exchange a ticket for a console's token, which lasts 12 hours."),

  approveRun: route("POST", "/runs/:id/approve", "machine", "Approve a run that waits on this machine."),
  handOver: route(
    "POST",
    "/handover",
    "machine",
    "Stop the workspace's schedules here, for another service to carry on.",
  ),
};

export type RouteName = keyof typeof ROUTES;

export const workspacePath = (workspace: string) => `/v1/workspaces/${encodeURIComponent(workspace)}`;
