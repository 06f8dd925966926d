import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Installs pinned packages from PyPI, once, in a virtual environment of their own. Gives its `bin` folder. */
export function pythonTools(...pins: string[]) {
  const name = pins.join("+").replaceAll("==", "-");
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "xta-test-python", name);
  if (!existsSync(join(folder, "installed"))) {
    console.error(`Installing ${pins.join(" and ")} in ${folder}`);
    execFileSync("python3", ["-m", "venv", "--clear", folder], { stdio: "inherit" });
    execFileSync(join(folder, "bin", "pip"), ["install", "--quiet", ...pins], { stdio: "inherit" });
    writeFileSync(join(folder, "installed"), "");
  }
  return join(folder, "bin");
}
