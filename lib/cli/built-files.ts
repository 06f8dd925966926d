import { join } from "node:path";

/** A file of the build. All of the CLI's chunks lie in its top folder. */
export const builtFile = (...path: string[]) => join(import.meta.dirname, ...path);
