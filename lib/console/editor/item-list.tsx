import type { ComponentChildren } from "preact";
import { fieldsOf, listOf, type Path, textOf } from "../entry.ts";
import { Button } from "../parts/button.tsx";
import { t } from "../preferences.ts";
import { type Choices, choiceWords, placeWords } from "../words/entry.ts";
import { ChoiceAt, usePlace } from "./form-context.tsx";

interface Props {
  path: Path;
  /** The key that holds an item's kind. */
  kindKey: "type" | "condition";
  kinds: Choices;
  /** The kinds that can be added, each with its button's text and its first content. */
  offers: [label: string, item: object][];
  fields: (kind: string, path: Path) => ComponentChildren;
}

/** Actions or conditions, to add, reorder and remove. */
export function ItemList({ path, kindKey, kinds, offers, fields }: Props) {
  const { value, onChange } = usePlace(path);
  const items = listOf(value);
  const save = (next: unknown[]) => onChange(next.length ? next : undefined);
  const moveUp = (index: number) => save(items.toSpliced(index - 1, 2, items[index], items[index - 1]));
  return (
    <>
      {items.map((item, index) => {
        const kind = textOf(fieldsOf(item)[kindKey]);
        const place = [...path, index];
        const name = placeWords(place);
        return (
          <fieldset key={`${index} ${items.length}`} class="part stack" aria-label={name}>
            <div class="row">
              <strong class="grow">
                {index + 1}. {choiceWords(kinds, kind)}
              </strong>
              {kindKey === "type" && index > 0 && (
                <Button
                  look="icon"
                  icon="up"
                  label={t(`Move ${name} up`, `上移${name}`)}
                  onPress={() => moveUp(index)}
                />
              )}
              <Button
                look="icon"
                icon="trash"
                label={t(`Remove ${name}`, `移除${name}`)}
                onPress={() => save(items.toSpliced(index, 1))}
              />
            </div>
            {Object.hasOwn(kinds, kind) ? fields(kind, place) : <ChoiceAt path={[...place, kindKey]} choices={kinds} />}
          </fieldset>
        );
      })}
      <div class="row">
        {offers.map(([label, item]) => (
          <Button key={label} icon="plus" label={label} onPress={() => save([...items, item])} />
        ))}
      </div>
    </>
  );
}
