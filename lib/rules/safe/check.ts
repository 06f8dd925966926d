import { type AndOr, type Command, type PipelineNode, parse, type Redirection, type Statement } from "unbash";
import { testExpression } from "./conditions.ts";
import { GIT_FUNCTION } from "./git.ts";
import { Objection } from "./objection.ts";
import { ECHO_FUNCTION, PROGRAMS } from "./programs.ts";
import { redirectCode } from "./redirects.ts";
import { readWord } from "./words.ts";

export type SafeVerdict =
  | {
      allowed: true;
      /** The files that it appends to, as written. */
      logs: string[];
      /** What bash is to run in the command's place, with `logs` open as descriptors 3, 4 and so on. */
      script: string;
    }
  | { allowed: false; message: string };

interface Walk {
  source: string;
  logs: string[];
  programs: Set<string>;
}

const LONGEST_COMMAND = 32 * 1024;

const textOf = (node: { pos: number; end: number }, walk: Walk) => walk.source.slice(node.pos, node.end);

const redirects = (nodes: readonly Redirection[], walk: Walk) =>
  nodes.map((node) => redirectCode(node, textOf(node, walk), walk.logs));

function simpleCommand(node: Command, walk: Walk): string {
  const assignment = node.prefix.find((part) => part.type === "Assignment");
  if (assignment) throw new Objection(assignment.text, "sets a variable");
  if (!node.name) return [":", ...redirects(node.redirects, walk)].join(" ");

  const word = readWord(node.name);
  const name = word.start.replace(/^(\/usr)?\/bin\//, "");
  const program = word.fixed && Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
  if (!program) throw new Objection(word.text, "is not on the list of read-only programs");
  const args = node.args.map((argument) => {
    if (argument.type === "Assignment") throw new Objection(argument.text, "sets a variable");
    return readWord(argument);
  });
  const words = program(name, args);
  walk.programs.add(words[0] as string);
  return [...words, ...redirects(node.redirects, walk)].join(" ");
}

function list({ commands }: { commands: readonly Statement[] }, walk: Walk): string {
  const lines = commands.map((statement) => {
    if (statement.background) throw new Objection(textOf(statement, walk), "is a background job");
    return `${command(statement.command, walk)}\n`;
  });
  return lines.join("");
}

function command(node: PipelineNode | AndOr, walk: Walk): string {
  const joined = (parts: readonly PipelineNode[], operators: readonly string[]) =>
    parts.map((part, at) => `${command(part, walk)} ${operators[at]?.replace("|&", "2>&1 |") ?? ""}`).join(" ");
  switch (node.type) {
    case "Command":
      return simpleCommand(node, walk);
    case "AndOr":
      return joined(node.commands, node.operators);
    case "Pipeline":
      if (node.prefixes.some(({ type }) => type !== "Negation")) break;
      return (node.prefixes.length % 2 ? "! " : "") + joined(node.commands, node.operators);
    case "Redirected":
      return [command(node.command, walk), ...redirects(node.redirects, walk)].join(" ");
    case "BraceGroup":
      return `{\n${list(node.body, walk)}}`;
    case "Subshell":
      return `(\n${list(node.body, walk)})`;
    case "TestCommand":
      return `[[ ${testExpression(node.expression)} ]]`;
    case "If": {
      const branches = [node, ...node.elif].map((each) => `if ${list(each.clause, walk)}then ${list(each.then, walk)}`);
      return `${branches.join("el")}${node.else ? `else ${list(node.else, walk)}` : ""}fi`;
    }
    case "Case": {
      const items = node.items.map(({ pattern, body, terminator = ";;" }) => {
        return `${pattern.map((word) => readWord(word).code).join(" | ")})\n${list(body, walk)}${terminator}\n`;
      });
      return `case ${readWord(node.word).code} in\n${items.join("")}esac`;
    }
    case "ArithmeticCommand":
      throw new Objection(textOf(node, walk), "is arithmetic, which can run code");
  }
  throw new Objection(textOf(node, walk), "is a construct that safe mode does not allow");
}

function translate(source: string) {
  if (source.length > LONGEST_COMMAND) throw new Objection(source, `is longer than ${LONGEST_COMMAND} characters`);
  if (source.includes("\0")) throw new Objection(source.replaceAll("\0", "\\0"), "holds a NUL character");
  const tree = parse(source);
  const walk: Walk = { source, logs: [], programs: new Set() };
  // Nested scripts exist only in substitutions, which the walk refuses, so these are all the errors that matter.
  const [error] = tree.errors ?? [];
  if (error) throw new Objection(source.slice(error.pos) || source, `is not valid bash (${error.message})`, "Mend it");
  const body = list(tree, walk);

  const relative = walk.logs.find((log) => !/^[~/]/.test(log));
  if (relative && walk.programs.has("cd")) {
    throw new Objection(relative, "is a relative path in a command that uses cd", "Write the whole path");
  }
  const functions = [walk.programs.has("_echo") && ECHO_FUNCTION, walk.programs.has("_git") && GIT_FUNCTION];
  return { logs: walk.logs, script: [...functions.filter(Boolean), body].join("\n") };
}

/**
 * Judges a command for `safe` mode. Bash never sees the user's text, only a script written from the parts that were
 * understood, so a place where the parser and bash disagree cannot hide a command.
 */
export function checkSafeCommand(command: string): SafeVerdict {
  try {
    return { allowed: true, ...translate(command) };
  } catch (error) {
    if (error instanceof Objection) return { allowed: false, message: error.message };
    throw error;
  }
}
