import { testCommand } from "./conditions.ts";
import { git } from "./git.ts";
import { Objection } from "./objection.ts";
import { codes, inOrder, type Options, refuseOpenOperands, type Sorted, sortArguments } from "./options.ts";
import { type Argument, isOpen } from "./words.ts";

/** Judges one program's arguments, and returns the words to run. */
type Program = (name: string, args: Argument[]) => string[];

const spelled = (name: string, args: Argument[]) => [name, ...args.map(({ text }) => text)].join(" ");

/** A program that follows getopt's rules. `judge` may object to what the option lists cannot express. */
const reader =
  (short: Options["short"] = "", long: Options["long"] = "", judge?: (name: string, sorted: Sorted) => void): Program =>
  (name, args) => {
    const sorted = sortArguments(name, args, { short, long });
    judge?.(name, sorted);
    return [name, ...inOrder(sorted)];
  };

/** A program whose arguments, as written and joined by spaces, must have one shape. */
const shaped =
  (shape: RegExp, reason: string): Program =>
  (name, args) => {
    if (!shape.test(args.map(({ text }) => text).join(" "))) throw new Objection(spelled(name, args), reason);
    return [name, ...codes(args)];
  };

/** `echo` has no `--`, so a value such as "-n" is printed through `printf`. */
export const ECHO_FUNCTION = '_echo() { local format=$1; shift; printf "$format" "$*"; }';

const echo: Program = (name, args) => {
  const first = args.findIndex(({ fixed, start }) => !(fixed && /^-[neE]+$/.test(start)));
  const operand = args[first];
  if (!operand || operand.fixed || !/^(-[neE]*)?$/.test(operand.start)) return [name, ...codes(args)];
  const flags = spelled("", args.slice(0, first));
  const format = `${/e[^E]*$/.test(flags) ? "%b" : "%s"}${flags.includes("n") ? "" : "\\n"}`;
  return ["_echo", `'${format}'`, ...codes(args.slice(first))];
};

/** Not `%n`, which assigns to a variable. */
const CONVERSION = /%(?:%|[-+ #0']*(?:[1-9]\d*|\*)?(?:\.[\d*]*)?(?:[sbqcdiouxXfeEgG]|\([^()]*\)T))/g;

const printf: Program = (name, args) => {
  const ended = args[0]?.text === "--";
  const [format, ...values] = ended ? args.slice(1) : args;
  const shown = `printf ${format?.text ?? ""}`;
  if (!format?.fixed) throw new Objection(shown, "has no literal format", `Write printf '%s\\n' "$VARIABLE"`);
  if ((!ended && /^-[a-z]/.test(format.start)) || format.start.replace(CONVERSION, "").includes("%")) {
    throw new Objection(shown, "does more than print");
  }
  return [name, "--", format.code, ...codes(values)];
};

const jq: Program = (name, args) => {
  const sorted = sortArguments(name, args, {
    short: "rjacnesSRMC",
    long: `raw-output join-output ascii-output compact-output null-input exit-status slurp sort-keys raw-input tab
      monochrome-output indent= arg== argjson== slurpfile== rawfile==`,
  });
  const [filter, ...files] = sorted.operands;
  if (filter && (!filter.fixed || filter.start.startsWith("-"))) {
    throw new Objection(`jq ${filter.text}`, "has no literal filter", `Pass values with --arg name "$VARIABLE"`);
  }
  // Before version 1.7, jq takes all that follows `--` for files.
  const ends = files.some((file) => isOpen(file) || file.start.startsWith("-"));
  return [name, ...codes(sorted.options.flat()), filter?.code ?? ".", ends ? "--" : "", ...codes(files)];
};

const FIND_FLAG = /^([()!]|-(not|and|or|a|o|print0?|empty|prune|quit|depth|xdev|ls|readable|true|false))$/;
const FIND_VALUED = /^-(i?name|i?path|i?regex|type|m(ax|in)depth|[acm](time|min)|newer(mt)?|size|user|perm|printf)$/;

const find: Program = (name, args) => {
  for (let at = 0; at < args.length; at++) {
    const argument = args[at] as Argument;
    const { fixed, start, text } = argument;
    if (fixed && FIND_VALUED.test(start) && !args[at + 1]?.glob) at++;
    else if (isOpen(argument))
      throw new Objection(`find ${text}`, "could turn into an option", "Use cd, then `find .`");
    else if (/^[-()!,]/.test(start) && !(fixed && FIND_FLAG.test(start))) {
      throw new Objection(`find ${text}`, "is not on the list of read-only options");
    }
  }
  return [name, ...codes(args)];
};

const APPLE_TEXT = String.raw`"(?:[^"\\\n\r]|\\["\\nt])*"`;
const NOTIFICATION = new RegExp(
  `^ *display notification +${APPLE_TEXT}(?: +(?:with title|subtitle|sound name) +${APPLE_TEXT})* *$`,
);

function onlyNotifies(name: string, { options, operands }: Sorted) {
  const literal = options.every(([, script]) => script?.fixed && NOTIFICATION.test(script.start));
  if (!literal || options.length === 0 || operands.length > 0) {
    throw new Objection(spelled(name, [...options.flat(), ...operands]), "is not a literal `display notification`");
  }
}

function onlyFormats(name: string, { operands }: Sorted) {
  const other = operands.find(({ start, glob }) => glob || !start.startsWith("+"));
  if (other) throw new Objection(`${name} ${other.text}`, "could set the clock", 'Start a format with "+"');
}

function onlyOneFile(name: string, sorted: Sorted) {
  refuseOpenOperands(name, sorted);
  const output = sorted.operands.find(({ glob }, at) => glob || at > 0);
  if (output) throw new Objection(`${name} ${output.text}`, "could name a file to write", "Pipe the input in");
}

const bare = shaped(/^$/, "is allowed only without arguments");
const ignoresArguments: Program = (name, args) => [name, ...codes(args)];
const ends = reader("#n:c:qv", "lines= bytes= quiet verbose");
const checksum = reader("bc", "check status quiet");
const grep = reader(
  "#EFGPiyvwxcLloqsbHhnrRIazZe:f:m:A:B:C:",
  `extended-regexp fixed-strings perl-regexp ignore-case invert-match word-regexp line-regexp count quiet silent
    files-with-matches files-without-match only-matching no-messages with-filename no-filename line-number recursive text
    null color colour context regexp= file= max-count= after-context= before-context= include= exclude= exclude-dir=`,
);

export const PROGRAMS: Record<string, Program> = {
  ":": ignoresArguments,
  true: ignoresArguments,
  false: ignoresArguments,
  "[": testCommand,
  test: testCommand,
  exit: shaped(/^(\d+|\$\?)?$/, "needs a literal exit status"),
  set: shaped(/^([-+]([eu]+|[eu]*o (pipefail|errexit|nounset))( |$))+$/, "is allowed only with -e, -u and -o pipefail"),
  command: shaped(/^-v( \w[\w.+-]*)+$/, "is allowed only as `command -v NAME`"),
  cd: reader("LP"),
  pwd: reader("LP"),
  sleep: reader(),
  echo,
  printf,
  cat: reader("AbeEnstTuv", "number number-nonblank squeeze-blank show-all"),
  head: ends,
  tail: ends,
  wc: reader("clmwL", "bytes chars lines words max-line-length"),
  grep,
  egrep: grep,
  fgrep: grep,
  jq,
  sort: reader(
    "bcCdfghiMnrsuVzk:t:",
    "reverse unique numeric-sort human-numeric-sort version-sort ignore-case stable key= field-separator=",
    refuseOpenOperands,
  ),
  uniq: reader("cdiuf:s:", "count repeated unique ignore-case", onlyOneFile),
  cut: reader("sb:c:d:f:", "bytes= characters= delimiter= fields= only-delimited complement output-delimiter="),
  tr: reader("cCds", "complement delete squeeze-repeats"),
  paste: reader("sd:", "serial delimiters="),
  tac: reader(),
  rev: reader(),
  nl: reader("b:n:s:w:"),
  seq: reader("ws:"),
  diff: reader("abBciNqrsuwyU:x:", "brief recursive unified new-file ignore-case ignore-all-space color exclude="),
  cmp: reader("ls", "silent quiet"),
  comm: reader("123"),
  base64: reader("dw:", "decode"),
  md5sum: checksum,
  sha1sum: checksum,
  sha256sum: checksum,
  shasum: reader("bca:", "check status quiet algorithm="),
  ls: reader("1aAcCdFghHiklLmnopqrRsStuUx", "all almost-all human-readable recursive reverse color sort= time-style="),
  find,
  stat: reader("Lc:", "dereference format= printf="),
  du: reader("achkmsxd:", "all total human-readable summarize max-depth="),
  df: reader("ahHiklmP", "human-readable inodes output"),
  basename: reader("as:"),
  dirname: reader(),
  realpath: reader("emqs"),
  readlink: reader("efmn"),
  date: reader("uRI::d:r:v:", "utc universal iso-8601 rfc-email rfc-3339= date= reference=", onlyFormats),
  env: bare,
  printenv: reader(),
  which: reader("a"),
  whoami: bare,
  id: reader("gGnru"),
  hostname: shaped(/^(-s)?$/, "is allowed only without arguments, or with -s"),
  uname: reader("amnoprsv"),
  uptime: reader("ps"),
  git,
  "notify-send": reader(
    "epu:t:a:i:c:h:r:",
    "transient print-id urgency= expire-time= app-name= icon= category= hint= replace-id=",
  ),
  osascript: reader("e:", "", onlyNotifies),
};
