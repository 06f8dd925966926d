import { effect, signal } from "@preact/signals";

function preference<T extends string>(key: string, choices: T[], byDefault: T) {
  const state = signal(choices.find((choice) => choice === localStorage.getItem(key)) ?? byDefault);
  return Object.assign(state, {
    /** Only a choice is stored, so the default goes on following the browser. */
    choose(choice: T) {
      localStorage.setItem(key, choice);
      state.value = choice;
    },
  });
}

const spoken = navigator.languages.find((tag) => /^(zh|en)\b/.test(tag));

export const language = preference("xta.language", ["en", "zh"], spoken?.startsWith("zh") ? "zh" : "en");
export const theme = preference("xta.theme", ["auto", "light", "dark"], "auto");

export type Phrase = readonly [en: string, zh: string];

/** Both languages stand side by side where they are used, so neither can be left out. */
export const t = (...[en, zh]: Phrase) => (language.value === "zh" ? zh : en);

effect(() => {
  document.documentElement.lang = t("en", "zh-CN");
  document.documentElement.dataset.theme = theme.value;
});
