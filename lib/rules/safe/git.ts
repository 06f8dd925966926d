import { Objection } from "./objection.ts";
import { codes, type Options, refuseOpenOperands, sortArguments } from "./options.ts";
import { type Argument, isOpen } from "./words.ts";

/** Settings through which a repository could start a program. */
const OVERRIDES = `core.fsmonitor= core.hooksPath=/dev/null diff.submodule=short status.submoduleSummary=false
  log.showSignature=false log.diffMerges=separate submodule.recurse=false gpg.program=/dev/null
  gpg.openpgp.program=/dev/null gpg.x509.program=/dev/null gpg.ssh.program=/dev/null`.split(/\s+/);

/**
 * Called as `_git FOLDER SUBCOMMAND ...`. Filters have names of the repository's choosing, so they are looked up and
 * emptied. `git diff` rewrites the index whenever it can lock it: it gets the index under a path of the greatest
 * length that Linux takes, to which ".lock" cannot be added.
 */
export const GIT_FUNCTION = `_git() (
  folder=$1; shift; set +eu; off=()
  export GIT_OPTIONAL_LOCKS=0 GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL= GIT_TRACE2=0 GIT_TRACE2_EVENT=0 GIT_TRACE2_PERF=0
  while IFS= read -r key; do
    [[ $key == *=* ]] && { echo "git: safe mode cannot turn off $key" >&2; exit 128; }
    off+=(-c "$key=")
  done < <(git -C "$folder" config --name-only --get-regexp '^filter\\.' 2>/dev/null)
  if [[ $1 == diff && $OSTYPE == linux* ]] && index=$(git -C "$folder" rev-parse --absolute-git-dir 2>/dev/null); then
    printf -v index %4095s "$index/index"; spaces=\${index%%/*}
    export GIT_INDEX_FILE=\${spaces// //}/\${index#*/}
  fi
  exec git -C "$folder" --no-pager ${OVERRIDES.map((setting) => `-c ${setting}`).join(" ")} "\${off[@]}" "$@"
)`;

interface Subcommand extends Options {
  /** Always passed. */
  forced?: string;
  /** With an operand it would create something, unless it is told to list. */
  lists?: boolean;
}

const NO_DRIVERS = "--no-ext-diff --no-textconv --ignore-submodules=dirty";
const DIFF = `stat shortstat numstat dirstat summary name-only name-status patch no-patch raw quiet exit-code check color
  no-color unified word-diff diff-filter= ignore-all-space ignore-space-change ignore-blank-lines find-renames
  no-renames relative no-ext-diff no-textconv`;
const COMMITS = `oneline format pretty abbrev abbrev-commit date graph all branches tags remotes since= after= until= before=
  author= committer= grep= max-count= skip= merges no-merges first-parent reverse left-right regexp-ignore-case`;
const HISTORY: Subcommand = {
  short: "#n:psiwbzU::M::S:G:",
  long: `${DIFF} ${COMMITS} decorate no-decorate follow`,
  forced: NO_DRIVERS,
};
const REFS = "list contains merged no-merged points-at= sort= format= color no-color";

const SUBCOMMANDS: Record<string, Subcommand> = {
  status: {
    short: "sbzu::",
    long: "short branch porcelain long untracked-files ignored show-stash ahead-behind no-renames",
    forced: "--ignore-submodules=dirty",
  },
  log: HISTORY,
  show: HISTORY,
  diff: { short: "pswbzRU::M::S:G:", long: `${DIFF} cached staged merge-base`, forced: NO_DRIVERS },
  shortlog: { short: "sne", long: `${COMMITS} summary numbered email` },
  "rev-list": { short: "#n:", long: `${COMMITS} count` },
  "rev-parse": {
    short: "q",
    long: "abbrev-ref short verify quiet show-toplevel show-prefix git-dir is-inside-work-tree symbolic-full-name",
  },
  "ls-files": {
    short: "cdmosuz",
    long: "cached deleted modified others stage unmerged exclude-standard error-unmatch",
  },
  "merge-base": { long: "is-ancestor" },
  describe: { long: "tags always long all abbrev exact-match match=" },
  grep: { short: "inlcqwvEFIhe:", long: "cached count quiet ignore-case line-number", forced: "--no-textconv" },
  branch: { short: "arv", long: `${REFS} show-current all remotes verbose`, lists: true },
  tag: { short: "ln::", long: REFS, lists: true },
  remote: { short: "v", long: "verbose", lists: true },
};

/** Git reads its arguments in several passes, and an early one would take a value that stands alone for an option. */
function attachValue([option, value]: Argument[]): string[] {
  if (!option || !value) return option ? [option.code] : [];
  if (option.start.startsWith("--")) return [`${option.code}=${value.code}`];
  if (isOpen(value) || value.start.startsWith("-")) {
    throw new Objection(`git ${option.text} ${value.text}`, "could turn into an option", "Use the option's long name");
  }
  return codes([option, value]);
}

export function git(_name: string, args: Argument[]): string[] {
  const rest = [...args];
  const takes = (option: string) => rest[0]?.fixed && rest[0].start === option && rest.shift();
  takes("--no-pager");
  const folder = takes("-C") ? rest.shift() : undefined;
  takes("--no-pager");
  const name = rest.shift();
  const subcommand = name?.fixed && Object.hasOwn(SUBCOMMANDS, name.start) ? SUBCOMMANDS[name.start] : undefined;
  const shown = `git ${name?.text ?? ""}`.trim();
  if (!name || !subcommand) throw new Objection(shown, "is not on the list of read-only git commands");
  if (folder?.glob) throw new Objection(folder.text, "could turn into several words", "Put it in quotes");

  const sorted = sortArguments(shown, rest, subcommand);
  refuseOpenOperands(shown, sorted);
  const listing = sorted.options.some(([option]) => /^(-l|--list)$/.test(option?.text ?? ""));
  const [operand] = sorted.operands;
  if (subcommand.lists && operand && !listing) {
    throw new Objection(`${shown} ${operand.text}`, "could change the repository");
  }
  const operands = codes(sorted.operands);
  if (sorted.separator !== undefined) operands.splice(sorted.separator, 0, "--");
  const options = sorted.options.flatMap(attachValue);
  return ["_git", folder?.code ?? ".", name.start, subcommand.forced ?? "", ...options, ...operands];
}
