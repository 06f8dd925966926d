import type { TestExpression } from "unbash";
import { Objection } from "./objection.ts";
import { codes } from "./options.ts";
import { type Argument, readWord, regexCode } from "./words.ts";

/** Not `-v` or `-R`, which evaluate a subscript in their operand. */
const UNARY = /^-[bcdefghkprstuwxGLNOSzn]$/;
const COMPARISON = /^(==?|!=|<|>|-nt|-ot|-ef)$/;
const NUMERIC = /^-(eq|ne|lt|le|gt|ge)$/;

const matches = (argument: Argument | undefined, pattern: RegExp) => !!argument?.fixed && pattern.test(argument.start);

/** `test` picks its operator by counting arguments, so only these shapes keep a value from being read as one. */
function isOneTest(args: Argument[]): boolean {
  if (args.length <= 1) return true;
  if (args.length === 2 && matches(args[0], UNARY)) return true;
  if (args.length === 3 && (matches(args[1], COMPARISON) || matches(args[1], NUMERIC))) return true;
  return args.length <= 4 && matches(args[0], /^!$/) && !matches(args[1], /^!$/) && isOneTest(args.slice(1));
}

export function testCommand(name: string, words: Argument[]): string[] {
  const args = name === "[" ? words.slice(0, -1) : words;
  const shown = [name, ...words.map(({ text }) => text)].join(" ");
  if (name === "[" && !matches(words.at(-1), /^]$/)) throw new Objection(shown, "lacks its closing `]`", "Add it");
  if (args.some(({ glob }) => glob) || !isOneTest(args)) {
    throw new Objection(shown, "is not one plain test", "Join plain tests with && and ||");
  }
  return ["test", ...codes(args)];
}

/** The inside of `[[ ]]`. */
export function testExpression(node: TestExpression): string {
  switch (node.type) {
    case "TestGroup":
      return `( ${testExpression(node.expression)} )`;
    case "TestNot":
      return `${node.negations.length % 2 ? "! " : ""}( ${testExpression(node.operand)} )`;
    case "TestLogical":
      return node.operands.map(testExpression).join(` ${node.operator} `);
    case "TestUnary":
      if (!UNARY.test(node.operator)) throw new Objection(node.operator, "is not an allowed test");
      return `${node.operator} ${readWord(node.operand).code}`;
    case "TestBinary": {
      const { left, operator, right } = node;
      if (operator === "=~") return `${readWord(left).code} =~ ${regexCode(right)}`;
      const numbers =
        NUMERIC.test(operator) && [left, right].every(({ text }) => /^("?)(\d+|\$\?|\$\{#\w+\})\1$/.test(text));
      if (numbers || COMPARISON.test(operator)) return `${readWord(left).code} ${operator} ${readWord(right).code}`;
      const shown = `[[ ${left.text} ${operator} ${right.text} ]]`;
      throw new Objection(shown, "is arithmetic, which can run code", "Compare numbers in single brackets");
    }
  }
}
