import { statSync } from "node:fs";
import { type Place, userPath } from "../place.ts";

/** Folders as a caller in `cwd` means them. In the file, a relative one would start at the workspace instead. */
export const foldersFrom = (place: Place, cwd: string, folders: string[]) => [
  ...new Set(folders.map((folder) => (/^~(\/|$)/.test(folder) ? folder : userPath(place, folder, cwd)))),
];

function isFolder(path: string) {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export const missingFolders = (place: Place, folders: string[]) =>
  folders.filter((folder) => !isFolder(userPath(place, folder)));
