import { newId } from "../entry.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Versions } from "../parts/versions.tsx";
import { t } from "../preferences.ts";
import type { Clash, Draft } from "./save.ts";

interface Props extends Clash {
  mine: Draft;
  name: string;
  onSave: (draft: Draft) => Promise<unknown>;
  onDiscard: () => void;
  onClose: () => void;
}

export function ClashDialog({ mine, theirs, name, onSave, onDiscard, onClose }: Props) {
  // Switched off, or both would fire.
  const copy = () => ({
    id: newId(),
    event: mine.event,
    entry: { ...mine.entry, name: `${name} Copy`, enabled: false },
  });
  const buttons = (
    <>
      <Button label={t("Discard mine", "放弃我的修改")} onPress={onDiscard} />
      {theirs ? (
        <>
          <Button label={t("Replace theirs", "用我的覆盖")} onPress={() => onSave({ ...mine, base: theirs.version })} />
          <Button look="primary" label={t("Keep both", "两个都保留")} onPress={() => onSave(copy())} />
        </>
      ) : (
        <Button
          look="primary"
          label={t("Save mine again", "重新保存我的")}
          onPress={() => onSave({ ...mine, base: undefined })}
        />
      )}
    </>
  );
  const title = theirs
    ? t("It was changed while you were editing", "你编辑期间，它已被修改")
    : t("It was deleted while you were editing", "你编辑期间，它已被删除");
  return (
    <Dialog title={title} buttons={buttons} onClose={onClose}>
      <p class="muted">
        {t("Nothing has been saved. ", "你的修改尚未保存。")}
        {theirs &&
          t(
            "“Keep both” saves yours as a copy that is switched off.",
            "“两个都保留”会把你的版本存为一个已禁用的副本。",
          )}
      </p>
      <Versions
        left={{ title: t("Theirs, in force", "对方的（当前生效）"), content: theirs }}
        right={{ title: t("Mine", "我的"), content: mine }}
      />
    </Dialog>
  );
}
