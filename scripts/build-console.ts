export async function buildConsole(_outdir: string) {}
