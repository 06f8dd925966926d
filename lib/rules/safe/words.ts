import type { Word, WordPart } from "unbash";
import { Objection } from "./objection.ts";

/** One word of a command, which stays one word whatever its variables hold. */
export interface Argument {
  /** As the user wrote it. */
  text: string;
  /** Shell text that means the same, with every literal and every variable quoted. */
  code: string;
  /** The text that it is known to start with; all of it, if `fixed`. */
  start: string;
  /** It holds no variable and no glob. A leading `~/` counts as fixed. */
  fixed: boolean;
  glob: boolean;
  /** It starts with an unquoted `~`. */
  inHome: boolean;
}

type Piece = { kind: "quoted" | "bare" | "glob" | "variable"; text: string };

const NAME = String.raw`[A-Za-z_]\w*`;
const PLAIN = String.raw`[^$\x60"'\\{}<>~]`;
const OPERAND = String.raw`(?:${PLAIN}|\$[A-Za-z_]|\$\{${NAME}\}|"${PLAIN}*")*`;
const OPERATION = String.raw`(?::?[-+]|[#%/^,])${OPERAND}|:\d+(?::\d+)?`;
/** The expansions that evaluate nothing: no subscript, indirection, assignment, arithmetic or `@P`. */
const VARIABLE = new RegExp(String.raw`^\$(?:\?|${NAME}|\{(?:\?|#${NAME}|${NAME}(?:${OPERATION})?)\})$`);

const REFUSED: Partial<Record<WordPart["type"], string>> = {
  CommandExpansion: "is a command substitution",
  ProcessSubstitution: "is a process substitution",
  ArithmeticExpansion: "is arithmetic, which can run code",
  BraceExpansion: "is a brace expansion",
};

export const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Whether only a variable or a file's name decides how the word starts, so that it could read as an option. */
export const isOpen = (argument: Argument) => !argument.fixed && argument.start === "";

function unquoted(text: string): Piece[] {
  return text
    .split(/(\\.)/s)
    .filter((run) => run !== "" && run !== "\\\n")
    .map((run) => (/^\\./s.test(run) ? { kind: "quoted", text: run.slice(1) } : { kind: "bare", text: run }));
}

function piecesOfPart(part: WordPart, inQuotes = false): Piece[] {
  switch (part.type) {
    case "Literal":
      return inQuotes ? [{ kind: "quoted", text: part.value }] : unquoted(part.text);
    case "SingleQuoted":
    case "AnsiCQuoted":
      if (part.value.includes("\0")) break;
      return [{ kind: "quoted", text: part.value }];
    case "DoubleQuoted":
      return part.parts.flatMap((inner) => piecesOfPart(inner, true));
    case "Glob":
      if (!/^[\p{L}\p{N}_*?[\]!^.,:+@%=/-]+$/u.test(part.text)) break;
      return [{ kind: "glob", text: part.text }];
    case "SimpleExpansion":
    case "ParameterExpansion":
      if (VARIABLE.test(part.text)) return [{ kind: "variable", text: part.text }];
      throw new Objection(part.text, "is an expansion that safe mode does not allow", "Use a plain variable");
  }
  throw new Objection(part.text, REFUSED[part.type] ?? "is not understood in safe mode");
}

const piecesOf = (word: Word) => word.parts?.flatMap((part) => piecesOfPart(part)) ?? unquoted(word.text);

function codeOf({ kind, text }: Piece) {
  if (kind === "glob") return text;
  return kind === "variable" ? `"${text}"` : quote(text);
}

export function readWord(word: Word): Argument {
  const pieces = piecesOf(word);
  const inHome = word.text.startsWith("~");
  if (inHome && !/^~(\/|$)/.test(word.text)) throw new Objection(word.text, "is not a path in your own home folder");
  const unknown = pieces.findIndex(({ kind }) => kind === "glob" || kind === "variable");
  const code = pieces.map(codeOf).join("") || "''";
  return {
    text: word.text,
    code: inHome ? `"$HOME"'${code.slice(2)}` : code,
    start: (unknown < 0 ? pieces : pieces.slice(0, unknown)).map(({ text }) => text).join(""),
    fixed: unknown < 0,
    glob: pieces.some(({ kind }) => kind === "glob"),
    inHome,
  };
}

/** The right side of `=~`. Its bare characters stay bare, since quoting would take away their meaning. */
export function regexCode(word: Word): string {
  let depth = 0;
  const bare = (character: string, at: number, text: string) => {
    if (character === "(") depth++;
    if (character === ")" && --depth < 0) throw new Objection(word.text, "has a stray parenthesis");
    if (character === "$") return /^[|)]?$/.test(text[at + 1] ?? "") ? "$" : quote("$");
    return character === "(" || character === ")" ? character : quote(character);
  };
  const pieces = piecesOf(word).map((piece, at, all) => {
    if (piece.kind !== "bare") return codeOf(piece);
    // Before a quote, `$` would open another kind of string.
    if (piece.text.endsWith("$") && at < all.length - 1) throw new Objection(word.text, "has a misplaced `$`");
    return piece.text.replace(/[\s$`'"<>;&\\#~()]/g, bare);
  });
  if (depth > 0) throw new Objection(word.text, "has a stray parenthesis");
  return pieces.join("") || "''";
}
