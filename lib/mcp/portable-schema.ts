import * as z from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

const SCALARS: Schema[] = [{ type: "string" }, { type: "number" }, { type: "boolean" }];

/** The members of a union of objects as one object. The validator still holds each member to its own keys. */
function merged(members: Schema[]): Schema {
  const properties: Record<string, Schema> = {};
  for (const [key, property] of members.flatMap((member) => Object.entries(member.properties ?? {}))) {
    const [known, next] = [properties[key], property as Schema];
    properties[key] = known?.enum ? { ...known, enum: [...known.enum, ...(next.enum ?? [])] } : next;
  }
  const required = members[0]?.required?.filter((key) => members.every((member) => member.required?.includes(key)));
  return { type: "object", properties, required };
}

/**
 * A JSON Schema in the part of the language that every agent and model provider takes: no `$ref`, no recursion, no
 * union of objects, no list of types, and a type on every value. Only the tool's own parameters keep their
 * descriptions, because Codex drops them all from a schema of over 5,000 bytes.
 */
export function portableSchema(schema: z.ZodType) {
  const root = z.toJSONSchema(schema, { io: "input" });

  function convert(node: Schema, depth: number, inside: string[], key?: string): Schema {
    const description = depth === 1 ? node.description : undefined;
    if (node.$ref) {
      if (inside.includes(node.$ref)) return { type: "object" };
      return convert(root.$defs?.[node.$ref.replace("#/$defs/", "")] ?? {}, depth, [...inside, node.$ref]);
    }
    const members = node.oneOf ?? node.anyOf;
    if (members) return { ...merged(members.map((member) => convert(member, depth + 1, inside))), description };
    if (!node.type) return { anyOf: key === "body" ? [{ type: "string" }, { type: "object" }] : SCALARS };
    const properties = Object.entries(node.properties ?? {}).map(
      ([name, property]) => [name, convert(property as Schema, depth + 1, inside, name)] as const,
    );
    return {
      type: node.type,
      description,
      enum: node.const === undefined ? node.enum : [node.const],
      items: node.items && convert(node.items as Schema, depth + 1, inside),
      properties: node.properties && Object.fromEntries(properties),
      required: node.required,
    };
  }
  return { ...convert(root, 0, []), type: "object" } as { type: "object" };
}
