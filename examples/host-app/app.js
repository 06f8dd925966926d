// A host app in miniature. With `xta up` running on this folder's automations.json:
//   node examples/host-app/app.js
// It labels a conversation "urgent", takes the prompt that this fires, and runs until Ctrl-C.
import { createHostClient } from "xiantong-automations";

const xta = createHostClient();
const conversations = new Map();

/** Every change goes through here, and the client works out which events it amounts to. */
function save(id, changes, options) {
  conversations.set(id, { ...conversations.get(id), ...changes });
  return xta.syncSession(id, conversations.get(id), options);
}

await xta.onPrompt(async ({ runId, automation, prompt, labels, permissionMode, depth }) => {
  const id = `conversation-${runId}`;
  await save(id, { name: automation.name, labels, permissionMode, status: "in-progress" });
  // A real app asks its model here, within `permissionMode`, and stops when the prompt's `signal` aborts.
  const output = `You asked: ${prompt}`;
  console.log(output);
  await save(id, { status: "done" }, { depth });
  return { sessionId: id, output };
});

await save("first", { name: "Login is broken", labels: [], status: "todo" });
await save("first", { labels: ["urgent"] });

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => xta.close());
