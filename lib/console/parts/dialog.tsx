import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../preferences.ts";
import { Button } from "./button.tsx";
import { Toast } from "./toast.tsx";

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
  /** Those beside Cancel. */
  buttons: ComponentChildren;
}

export function Dialog({ title, onClose, children, buttons }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removal, gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose} onClose={onClose}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
        <div class="row end">
          <Button label={t("Cancel", "取消")} onPress={onClose} />
          {buttons}
        </div>
      </div>
      {/* A modal dialog covers the page's own. */}
      <Toast />
    </dialog>
  );
}

interface Question {
  title: string;
  text: string;
  yes: string;
}

const asked = signal<(Question & { answer: (isSure: boolean) => void }) | undefined>(undefined);

/** Asks before something that cannot be undone. */
export const confirm = (question: Question) =>
  new Promise<boolean>((answer) => {
    asked.value = { ...question, answer };
  });

export function Confirmation() {
  const question = asked.value;
  if (!question) return null;
  const answer = (isSure: boolean) => () => {
    if (asked.peek() === question) asked.value = undefined;
    question.answer(isSure);
  };
  return (
    <Dialog
      title={question.title}
      onClose={answer(false)}
      buttons={<Button look="danger" label={question.yes} onPress={answer(true)} />}
    >
      <p class="muted">{question.text}</p>
    </Dialog>
  );
}
