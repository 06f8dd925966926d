import { Objection } from "./objection.ts";
import { type Argument, isOpen } from "./words.ts";

/**
 * A program's allowed options. `short` lists letters as getopt does: `n:` needs a value, `U::` may have one attached,
 * and `#` allows a count such as `-5`. In `long`, `name=` needs a value and `name==` two; others may have one attached.
 */
export interface Options {
  short?: string;
  long?: string;
}

export interface Sorted {
  /** Each option, followed by the words that are its values. */
  options: Argument[][];
  operands: Argument[];
  /** How many operands stand before `--`; undefined without one. */
  separator?: number;
}

function refuseOption(program: string, argument: Argument): never {
  if (argument.fixed) throw new Objection(`${program} ${argument.text}`, "is not on the list of read-only options");
  throw new Objection(`${program} ${argument.text}`, "lets a variable choose an option", "Write the option out");
}

/** How many of the next words are this option's values. */
function valuesAfter(program: string, argument: Argument, { short = "", long = "" }: Options) {
  const { start, fixed } = argument;
  if (argument.glob && !start.includes("=")) refuseOption(program, argument);
  if (start.startsWith("--")) {
    const attached = start.includes("=");
    const name = start.slice(2).split("=", 1)[0];
    const entry = long.split(/\s+/).find((entry) => entry.split("=", 1)[0] === name);
    if (!name || !entry || !(attached || fixed)) refuseOption(program, argument);
    return attached ? 0 : entry.length - name.length;
  }
  if (fixed && short.includes("#") && /^-\d+$/.test(start)) return 0;
  for (let at = 1; at < start.length; at++) {
    const letter = start[at] as string;
    const place = /\w/.test(letter) ? short.indexOf(letter) : -1;
    if (place < 0) refuseOption(program, argument);
    if (short[place + 1] !== ":") continue;
    if (at < start.length - 1 || short[place + 2] === ":") return 0;
    // If the variable in `-n"$X"` were empty, the option would take the next word as its value.
    return fixed ? 1 : refuseOption(program, argument);
  }
  return fixed ? 0 : refuseOption(program, argument);
}

/** Tells a command's options from its operands, and objects to any option that is not listed. */
export function sortArguments(program: string, args: Argument[], allowed: Options): Sorted {
  const sorted: Sorted = { options: [], operands: [] };
  for (let at = 0; at < args.length; at++) {
    const argument = args[at] as Argument;
    const { start, fixed } = argument;
    if (sorted.separator !== undefined || !start.startsWith("-") || (fixed && start === "-")) {
      sorted.operands.push(argument);
    } else if (fixed && start === "--") {
      sorted.separator = sorted.operands.length;
    } else {
      const count = valuesAfter(program, argument, allowed);
      const values = args.slice(at + 1, at + 1 + count);
      if (values.length < count) throw new Objection(`${program} ${argument.text}`, "lacks its value", "Add one");
      const glob = values.find((value) => value.glob);
      if (glob) throw new Objection(glob.text, "could turn into several words", "Put it in quotes");
      sorted.options.push([argument, ...values]);
      at += count;
    }
  }
  return sorted;
}

/** For programs that have options which write or run something: the user must say where options end. */
export function refuseOpenOperands(program: string, { operands, separator }: Sorted) {
  const open = operands.slice(0, separator).find(isOpen);
  if (open) throw new Objection(`${program} ${open.text}`, "could turn into an option", "Put `--` before it");
}

export const codes = (args: Argument[]) => args.map((argument) => argument.code);

/** Options first, then `--` wherever an operand could otherwise be taken for one. */
export function inOrder({ options, operands, separator }: Sorted): string[] {
  const ends = separator !== undefined || operands.some(isOpen);
  return [...codes(options.flat()), ...(ends ? ["--"] : []), ...codes(operands)];
}
