import { signal } from "@preact/signals";

function read() {
  const steps = location.hash.startsWith("#/") ? location.hash.slice(2).split("/") : [];
  try {
    return steps.map(decodeURIComponent);
  } catch {
    return [];
  }
}

/** The steps of the address's fragment: `#/automations/ID/edit`. */
export const route = signal(read());

export const href = (...steps: string[]) => `#/${steps.map(encodeURIComponent).join("/")}`;

export function go(...steps: string[]) {
  location.hash = href(...steps);
}

addEventListener("hashchange", () => {
  // A sign-in link is no page: the one that is open stays, with what was typed into it.
  if (!location.hash.includes("ticket=")) route.value = read();
});
