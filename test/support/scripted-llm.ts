import { json } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";

/** A tool call, by the end of the tool's name, or an HTTP error. */
export type Move = { tool: string; input?: object | string } | { status: number };

const textOf = (content) => (typeof content === "string" ? content : JSON.stringify(content));

/**
 * A model on loopback that makes the given moves in turn, and then answers "Done." with all that the tools returned.
 * It serves any model but one named "unknown". It calls a tool that is not on offer too, as a real model may.
 */
export async function scriptedLlm(...moves: Move[]) {
  const requests: { model: string; tools: string[]; text: string }[] = [];
  function reply(request, tools: string[], results: string[]) {
    // Without tools it is a side request, such as for a title.
    if (tools.length > 0) requests.push({ model: request.model, tools, text: JSON.stringify(request) });
    if (request.model.includes("unknown")) {
      return { status: 404, error: { message: `model ${request.model} not found`, type: "not_found_error" } };
    }
    const move = moves[results.length];
    if (move && "status" in move)
      return { status: move.status, error: { message: "scripted refusal", type: "permission_error" } };
    if (!move || tools.length === 0) return { content: ["Done.", ...results].join("\n") };
    const name =
      tools.find((tool) => tool === move.tool) ??
      tools.find((tool) => new RegExp(`[._]${move.tool}$`).test(tool)) ??
      move.tool;
    return { toolCalls: [{ name, arguments: JSON.stringify(move.input ?? {}) }] };
  }

  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 1000 });
  mock.addFixture({
    match: {},
    response: (request) =>
      reply(
        request,
        (request.tools ?? []).map((tool) => tool.function.name),
        request.messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
      ),
  });
  // Codex offers MCP tools in namespaces, which aimock cannot call.
  mock.mount("/codex", {
    async handleRequest(incoming, response) {
      if (incoming.method !== "POST") return Boolean(response.writeHead(404).end());
      const request = await json(incoming);
      const offered = [...(request.tools ?? []), ...request.input.flatMap((item) => item.tools ?? [])];
      const tools = offered.flatMap(
        ({ name, type, tools }) => tools?.map((tool) => `${name}.${tool.name}`) ?? name ?? type,
      );
      const results = request.input
        .filter(({ type }) => type?.endsWith("call_output"))
        .map(({ output }) => textOf(output));
      const { status, error, content, toolCalls } = reply(request, tools, results);
      if (status) return Boolean(response.writeHead(status).end(JSON.stringify({ error })));
      const [name, namespace] = toolCalls?.[0].name.split(".").reverse() ?? [];
      const item = toolCalls
        ? {
            type: "function_call",
            call_id: `call_${results.length}`,
            name,
            namespace,
            arguments: toolCalls[0].arguments,
          }
        : { type: "message", id: "message", role: "assistant", content: [{ type: "output_text", text: content }] };
      // The default model calls its tools from a script, which is a custom tool's plain text.
      if (name === "exec") Object.assign(item, { type: "custom_tool_call", input: JSON.parse(item.arguments) });
      const events = [
        { type: "response.created", response: { id: "response" } },
        ...(toolCalls
          ? []
          : [
              { type: "response.output_item.added", item: { ...item, content: [] } },
              { type: "response.output_text.delta", delta: content },
            ]),
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id: "response" } },
      ];
      response.writeHead(200, { "content-type": "text/event-stream" });
      return Boolean(
        response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("")),
      );
    },
  });
  await mock.start();
  onTestFinished(() => mock.stop());
  return { url: mock.url, requests };
}
