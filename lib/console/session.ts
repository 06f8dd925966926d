import { batch, signal } from "@preact/signals";
import { type Client, createClient } from "../client/client.ts";
import { Refusal } from "../protocol/refusal.ts";
import { href, route } from "./route.ts";

interface Session {
  workspace: string;
  token: string;
}

/** A deployed stage may have a path prefix. */
const url = new URL(".", location.href).href;
const KEY = `xta.session ${url}`;
const tabs = new BroadcastChannel(KEY);

export const session = signal<Session | undefined>(JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? undefined);
export const connection = signal<"fine" | "signing-in" | "unreachable" | "expired">("fine");
/** Goes up whenever what the page shows may be out of date. */
export const generation = signal(0);

export function refresh() {
  generation.value = generation.peek() + 1;
}

export const client: Client = {
  async call(name, input) {
    const used = session.peek();
    if (!used) throw new Refusal("unauthorized", "The console is not signed in.");
    try {
      const output = await createClient({ url, ...used }).call(name, input);
      connection.value = "fine";
      return output;
    } catch (error) {
      const { code } = error as Refusal;
      if (used === session.peek())
        connection.value = code === "unauthorized" ? "expired" : code === "unavailable" ? "unreachable" : "fine";
      throw error;
    }
  },
};

/** An `xta` command for this console's workspace. */
export function command(words: string) {
  const workspace = session.value?.workspace ?? "default";
  return workspace === "default" ? `xta ${words}` : `xta ${words} --workspace ${workspace}`;
}

function adopt(next: Session) {
  sessionStorage.setItem(KEY, JSON.stringify(next));
  const previous = session.peek();
  if (previous && previous.workspace !== next.workspace) return location.reload();
  batch(() => {
    session.value = next;
    connection.value = "fine";
    refresh();
  });
}

async function redeemTicket() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [workspace, ticket] = [fragment.get("workspace") ?? "default", fragment.get("ticket")];
  if (!ticket) return;
  history.replaceState(null, "", href(...route.peek()));
  connection.value = "signing-in";
  try {
    const { token } = await createClient({ url, workspace, token: ticket }).call("signIn", {});
    tabs.postMessage({ workspace, token });
    adopt({ workspace, token });
  } catch (error) {
    connection.value = (error as Refusal).passing ? "unreachable" : "expired";
  }
}

/** `xta console` opens a new tab. It passes its session on, so an expired tab carries on with what was typed there. */
function hearTab({ data }: MessageEvent<Session | "wanted">) {
  const [own, state] = [session.peek(), connection.peek()];
  if (data === "wanted") {
    if (own && state === "fine") tabs.postMessage(own);
  } else if (own ? own.workspace === data.workspace : state === "fine") adopt(data);
}

export function startSession() {
  tabs.addEventListener("message", hearTab);
  addEventListener("hashchange", redeemTicket);
  void redeemTicket();
  if (!session.peek() && connection.peek() === "fine") tabs.postMessage("wanted");
}
