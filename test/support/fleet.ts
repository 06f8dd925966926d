import { Home } from "./home.ts";

/** A service in one home, whose own workspace stays empty, and machines logged in to its workspace "team". */
export async function fleet(...names) {
  const server = await new Home().up();
  const { token } = await server.json("token", "create", "--scope", "admin", "--workspace", "team");
  const machines = names.map(() => new Home({ XIANTONG_WORKSPACE_ID: "team" }));
  const login = (machine, url = server.url, ...flags) =>
    machine.json("login", url, "--token", token, "--name", names[machines.indexOf(machine)], ...flags);
  return {
    server,
    token,
    machines,
    login,
    async [Symbol.asyncDispose]() {
      await Promise.all(machines.map((machine) => machine[Symbol.asyncDispose]()));
      await server[Symbol.asyncDispose]();
    },
  };
}
