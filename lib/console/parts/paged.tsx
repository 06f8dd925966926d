import { useState } from "preact/hooks";
import { t } from "../preferences.ts";
import { Button } from "./button.tsx";

/** The first items of a list that may hold a thousand, and a button for more. */
export function usePaged<T>(items: T[], size = 50) {
  const [count, setCount] = useState(size);
  const rest = items.length - count;
  const more = rest > 0 && (
    <div class="more">
      <Button
        look="plain"
        icon="down"
        label={t(`Show more (${rest} left)`, `显示更多（还有 ${rest} 个）`)}
        onPress={() => setCount(count * 3)}
      />
    </div>
  );
  return [items.slice(0, count), more] as const;
}
