import { type ClientContext, type NewSessionResponse, RequestError } from "@agentclientprotocol/sdk";
import { messageOf, Refusal } from "../../protocol/refusal.ts";

const optionOf = ({ configOptions }: NewSessionResponse, category: string) =>
  configOptions?.find((option) => option.category === category);

/** The model that the session ends up with, where the agent tells. */
export async function selectModel(agent: ClientContext, session: NewSessionResponse, model: string | undefined) {
  const { sessionId } = session;
  const option = optionOf(session, "model");
  const current = option && String(option.currentValue);
  if (!model || model === current) return current;
  try {
    if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: model });
    else await agent.request("session/set_model", { sessionId, modelId: model });
    return model;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw new Error(`The model was not accepted: ${error.message}`);
  }
}

export async function selectMode(agent: ClientContext, session: NewSessionResponse, modeId: string) {
  const { sessionId } = session;
  const option = session.modes ? undefined : optionOf(session, "mode");
  try {
    if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: modeId });
    else await agent.request("session/set_mode", { sessionId, modeId });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw new Refusal(
      "forbidden",
      `The agent refused the mode "${modeId}", so the permission mode cannot be ensured (${messageOf(error)}). Update the agent.`,
    );
  }
}
