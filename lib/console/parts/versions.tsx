import type { Content } from "../../protocol/configuration.ts";
import { fieldsOf, isFields, type Path, textOf } from "../entry.ts";
import { t } from "../preferences.ts";
import { placeWords } from "../words/entry.ts";

interface Side {
  title: string;
  /** Null where this side deleted it. */
  content: Content | null;
}

function leaves(value: unknown, path: Path): [place: string, value: unknown][] {
  const isNested = Array.isArray(value) && value.some(isFields);
  const parts = isNested ? [...value.entries()] : Object.entries(fieldsOf(value));
  if (!parts.length) return [[JSON.stringify(path), value]];
  return parts.flatMap(([step, part]) => leaves(part, [...path, step]));
}

function valuesOf({ content }: Side) {
  if (!content) return undefined;
  const { id: _, ...entry } = content.entry;
  return new Map([...leaves(content.event, ["event"]), ...leaves(entry, [])]);
}

/** Two whole versions of an automation, field by field, with the differences marked. */
export function Versions({ left, right }: { left: Side; right: Side }) {
  const sides = [valuesOf(left), valuesOf(right)];
  const places = new Set(sides.flatMap((values) => [...(values?.keys() ?? [])]));
  const heading = ({ title, content }: Side) => (content ? title : `${title}${t(": deleted", "：已删除")}`);
  return (
    <table class="versions">
      <thead>
        <tr>
          <th scope="col">{t("Field", "字段")}</th>
          <th scope="col">{heading(left)}</th>
          <th scope="col">{heading(right)}</th>
        </tr>
      </thead>
      <tbody>
        {[...places].map((place) => {
          const [a, b] = sides.map((values) => values?.get(place));
          const differs = JSON.stringify(a) !== JSON.stringify(b);
          const cell = (value: unknown) => (
            <td>{value === undefined ? "—" : differs ? <mark>{textOf(value)}</mark> : textOf(value)}</td>
          );
          return (
            <tr key={place}>
              <th scope="row">{placeWords(JSON.parse(place))}</th>
              {cell(a)}
              {cell(b)}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
