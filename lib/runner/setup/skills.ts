import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "../private-files.ts";

/** Copies the skills in `source` to an agent's folder, or removes those copies. Says whether anything changed. */
export function placeSkills(source: string, target: string, install: boolean) {
  const changes = readdirSync(source).map((name) => {
    const [folder, file] = [join(target, name), join(target, name, "SKILL.md")];
    const wanted = install ? readFileSync(join(source, name, "SKILL.md"), "utf8") : undefined;
    if (ifExists(() => readFileSync(file, "utf8")) === wanted) return false;
    if (wanted === undefined) {
      rmSync(file);
      if (!readdirSync(folder).length) rmdirSync(folder);
    } else {
      mkdirSync(folder, { recursive: true });
      writeFileSync(file, wanted);
    }
    return true;
  });
  return changes.includes(true);
}
