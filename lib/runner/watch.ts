import { watch } from "node:fs";
import { stampOf } from "./private-files.ts";

const LOOK_EVERY_MS = 300;
/** An editor's save can take several writes. */
const SETTLE_MS = 15;

/**
 * Calls back when any of `paths` changes. Events of `folder` make that prompt, and looking regularly
 * covers what they miss: links, network drives, and a folder that was replaced.
 */
export function watchPaths(folder: string, paths: string[], onChange: () => void, stop: AbortSignal) {
  const stamps = () =>
    paths
      .map((path) => {
        try {
          return stampOf(path);
        } catch {
          return "unreadable";
        }
      })
      .join();
  let last = stamps();
  const look = () => {
    const now = stamps();
    if (now === last || stop.aborted) return;
    last = now;
    onChange();
  };
  const regularly = setInterval(look, LOOK_EVERY_MS);
  stop.addEventListener("abort", () => clearInterval(regularly));
  let isLooking = false;
  const lookSoon = () => {
    if (isLooking) return;
    isLooking = true;
    setTimeout(() => {
      isLooking = false;
      look();
    }, SETTLE_MS);
  };
  try {
    watch(folder, { signal: stop }, lookSoon).on("error", () => {});
  } catch {
    // The folder is not there yet, or the system has no watches left.
  }
}
