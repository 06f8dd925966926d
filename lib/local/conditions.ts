interface Conditional {
  ConditionExpression?: string;
  ExpressionAttributeValues?: Record<string, object>;
}

type Parse = (request: Conditional & { _condition?: { expression: unknown } }) => string | undefined;

/**
 * Parses each condition's text once, with dynalite's own `parse`, which otherwise takes a fifth of the time of a run.
 * The function that this gives takes a request, and gives its condition as dynalite's actions read it.
 */
export function conditionCache(parse: Parse) {
  const trees = new Map<string, unknown>();
  return ({ ConditionExpression: text = "", ExpressionAttributeValues: values }: Conditional) => {
    if (!trees.has(text)) {
      const holes = values && Object.fromEntries(Object.keys(values).map((name) => [name, { S: name }]));
      const request: Parameters<Parse>[0] = { ConditionExpression: text, ExpressionAttributeValues: holes };
      const problem = parse(request);
      if (problem) throw new Error(problem);
      trees.set(text, request._condition?.expression);
    }
    const fill = (node: unknown): unknown => {
      if (typeof node !== "object" || node === null) return node;
      if ("S" in node) return values?.[node.S as string];
      return "args" in node ? { ...node, args: (node.args as unknown[]).map(fill) } : node;
    };
    return { expression: fill(trees.get(text)) };
  };
}
