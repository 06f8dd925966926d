import { appendFileSync, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../../protocol/refusal.ts";
import { HISTORY_FILE, type Place, userPath } from "../place.ts";

/** Relative to the user's home. */
const CREDENTIALS = `.ssh .gnupg .aws .azure .kube .docker .config/gcloud .config/gh .config/op .config/rclone .oci
  .terraform.d .vault-token .netrc .npmrc .pypirc .pgpass .git-credentials .config/git/credentials .cargo/credentials.toml
  .password-store .local/share/keyrings Library/Keychains .claude.json .claude/.credentials.json .codex/auth.json
  .gemini/oauth_creds.json .gemini/.env .local/share/opencode/auth.json`.split(/\s+/);

const CATALOGUE_FOLDERS = ["sources", "skills", "labels"];

export const isWithin = (path: string, folder: string) => `${path}/`.startsWith(folder === "/" ? "/" : `${folder}/`);

export const outermost = (paths: string[]) =>
  paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));

/** The path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}

const ancestors = (path: string): string[] => (path === "/" ? [] : [...ancestors(dirname(path)), path]);

/** The real paths of the credentials and tokens that exist on this machine. */
export function hiddenPaths(place: Place): string[] {
  const workspaces = dirname(place.workspaceDir);
  const paths = [
    place.privateDir,
    `${place.home}/credentials.enc`,
    // A source's definition holds its API keys.
    ...(existsSync(workspaces) ? readdirSync(workspaces) : []).map((id) => `${workspaces}/${id}/sources`),
    ...CREDENTIALS.map((path) => `${place.userHome}/${path}`),
  ];
  return outermost([...new Set(paths.filter((path) => existsSync(path)).map(realPath))]);
}

/** A file or folder and whether it may be written. A later layer overrides an earlier one, and none can be renamed. */
export interface Layer {
  path: string;
  writable: boolean;
}

/** What does not exist cannot be made read-only, and the command could then create it. */
function workspaceFiles(place: Place) {
  if (!existsSync(place.file)) throw new Refusal("forbidden", `would let the command create ${place.file}`);
  const folders = CATALOGUE_FOLDERS.map((name) => join(place.workspaceDir, name));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const history = join(place.workspaceDir, HISTORY_FILE);
  appendFileSync(history, "", { mode: 0o600 });
  return [history, ...folders];
}

/** Opens the folders of `"sandbox": {"write"}` and closes the product's files inside them. Refuses where it cannot. */
export function writeLayers(write: string[], place: Place, cwd: string): Layer[] {
  if (write.length === 0) return [];
  const [home, workspace] = [realPath(place.home), realPath(place.workspaceDir)];
  const folders = write.map((path) => realPath(userPath(place, path, cwd)));
  const closed = [...hiddenPaths(place), ...CATALOGUE_FOLDERS.map((name) => join(workspace, name))];
  const barred = folders.find(
    (path) => (isWithin(path, home) && !isWithin(path, workspace)) || closed.some((other) => isWithin(path, other)),
  );
  if (barred) throw new Refusal("forbidden", `names ${barred}, which holds credentials or xta's own files`);
  for (const folder of folders) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });

  const inner = folders.filter((path) => isWithin(path, workspace));
  const outer = folders.filter((path) => !inner.includes(path));
  const own = [place.file, ...(inner.includes(workspace) ? workspaceFiles(place) : [])];
  const isOpen = (path: string) =>
    (isWithin(path, home) || isWithin(path, workspace) ? inner : outer).some((folder) => isWithin(path, folder));
  const link = own
    .flatMap(ancestors)
    .find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && isOpen(realPath(dirname(path))));
  if (link) throw new Refusal("forbidden", `would let the command replace the link ${link}`);

  const files = own.filter((path) => existsSync(path)).map(realPath);
  // Renaming a parent would free the name of what is protected inside it.
  const parents = [home, workspace, ...files, ...hiddenPaths(place)].flatMap((path) => ancestors(dirname(path)));
  const pinned = [...new Set(parents)].filter((path) => isOpen(path) && !isWithin(path, workspace));
  const layers = (paths: string[], writable: boolean) => paths.map((path) => ({ path, writable }));
  return [
    ...layers([...new Set([...outer, ...pinned])].sort(), true),
    ...layers([home, workspace], false),
    ...layers(inner, true),
    ...layers(files, false),
  ];
}
