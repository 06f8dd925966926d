/** Ends the walk over a command at the first part that `safe` does not allow. */
export class Objection {
  readonly message: string;

  constructor(part: string, reason: string, alternative?: string) {
    this.message = blockedMessage(part, reason, alternative);
  }
}

export function blockedMessage(part: string, reason: string, alternative?: string) {
  const shown = part.length > 80 ? `${part.slice(0, 79).toWellFormed()}…` : part;
  const waysOut = `et "permissionMode" to "ask" or "allow-all", or give the action a "sandbox".`;
  return `Bash command blocked: \`${shown}\` ${reason}. ${alternative ? `${alternative}, or s` : "S"}${waysOut}`;
}
