import { explain, getAutomation, listAutomations, schedulesOf, upcoming, validate } from "../engine/automations.ts";
import { claim } from "../engine/claim.ts";
import { type Engine, type Workspace, workspaceOf } from "../engine/engine.ts";
import { cancelRun, getRun, history } from "../engine/history.ts";
import { createInbound, listInbound, revokeInbound } from "../engine/inbound.ts";
import { ingest } from "../engine/ingest.ts";
import { poll } from "../engine/presence.ts";
import { handOver } from "../engine/reconcile-schedules.ts";
import { report } from "../engine/report.ts";
import { diagnose, status } from "../engine/status.ts";
import { checkChanges, edit, settleConflict, sync } from "../engine/sync.ts";
import { testAutomation } from "../engine/test-run.ts";
import { type Caller, createTicket, createToken, listTokens, revokeToken, signIn } from "../engine/tokens.ts";
import type { Change } from "../protocol/configuration.ts";
import type { Input, Output } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { RouteName } from "../protocol/routes.ts";

/** What `xta up` lets its owner's console do on the machine itself. A deployed service has no machine. */
export interface Machine {
  /** The hash of the key by which the owner's CLI is known. */
  keyHash: string;
  runnerName(workspace: string): string;
  /** Edits the file, so that the edit is trusted as one made by hand. */
  edit(workspace: string, changes: Change[]): Promise<void>;
  approve(workspace: string, runId: string, question: string): Promise<void>;
}

export interface Service {
  engine: Engine;
  machine?: Machine;
}

type Operations = {
  [N in RouteName]: (workspace: Workspace, input: Input<N>, caller: Caller, machine?: Machine) => Promise<Output<N>>;
};

const share = () => import("../engine/share.ts");

const OPERATIONS: Operations = {
  emit: ingest,
  status: async (workspace, _, { scope }, machine) => ({
    ...(await status(workspace)),
    scope,
    machine: machine?.runnerName(workspace.id),
  }),
  diagnose,
  listAutomations,
  getAutomation,
  testAutomation,
  edit: async (workspace, input, _, machine) => {
    await (machine ? machine.edit(workspace.id, checkChanges(input.changes)) : edit(workspace, input));
    return {
      schedules: await schedulesOf(
        workspace,
        input.changes.map(({ id }) => id),
      ),
    };
  },
  sync,
  settleConflict,
  validate,
  explain,
  upcoming,
  exportTasks: async (workspace, input) => (await share()).exportTasks(workspace, input),
  previewImport: async (workspace, input) => (await share()).previewImport(workspace, input),
  history,
  getRun,
  cancelRun,
  poll,
  claim,
  report,
  createToken,
  listTokens,
  revokeToken,
  createInbound,
  listInbound,
  revokeInbound,
  createTicket: (workspace, _, caller) => createTicket(workspace, caller),
  signIn: (workspace, _, caller) => signIn(workspace, caller),
  approveRun: async (workspace, { id, question }, _, machine) => {
    if (!machine) throw new Refusal("forbidden", "A run can only be approved on its own machine, with `xta approve`.");
    await machine.approve(workspace.id, id, question);
    return {};
  },
  handOver,
};

/** Carries out one call whose caller and input have been checked. */
export function perform<N extends RouteName>(
  { engine, machine }: Service,
  name: N,
  workspace: string,
  input: Input<N>,
  caller: Caller,
): Promise<Output<N>> {
  return OPERATIONS[name](workspaceOf(engine, workspace), input, caller, caller.machine ? machine : undefined);
}
