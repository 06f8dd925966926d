export async function buildFunctions(_outdir: string) {}
