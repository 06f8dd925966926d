import { expect, test } from "vitest";
import { checkSafeCommand } from "../../../lib/rules/safe/check.ts";

/** One command a line. `§` stands for a dollar sign before a brace, which a template cannot hold. */
const lines = (text) =>
  text
    .replaceAll("§", "$")
    .trim()
    .split(/\s*\n\s*/);

test.each(
  lines(String.raw`
    echo "标签 $XIANTONG_LABEL 已添加" >> ~/automation-log.txt
    notify-send 'Urgent!'
    notify-send "$XIANTONG_LABEL" -u critical
    osascript -e 'display notification "紧急会话已标记" with title "xiantong"'
    echo $XIANTONG_LABEL "§{XIANTONG_TITLE:-(none)}" §{#XIANTONG_LABEL} §{XIANTONG_CWD##*/} §{XIANTONG_RUN_ID:0:8}
    ls -la ~/notes/*.md 2>&1 >/dev/null; date -u +%F && wc -l a || true
    if grep -q "rm -rf"; then echo "not that" >&2; exit 2; fi
    jq -e --arg name "$XIANTONG_LABEL" '.data.label == $name' >> events.jsonl
    [ "$XIANTONG_LABEL" = urgent ] && test ! -f done && [ "$XIANTONG_COUNT" -gt 3 ]
    [[ $XIANTONG_TOOL_INPUT == *"rm -rf"* || $XIANTONG_LABEL =~ ^(a|b)[0-9]+$ ]]
    case "$XIANTONG_LABEL" in bug*|fix) exit 0 ;; *) exit 1 ;; esac
    set -euo pipefail; cd "$XIANTONG_CWD" && ! git diff --quiet
    git -C "$XIANTONG_CWD" log -5 --since="1 day ago" --grep "$XIANTONG_LABEL" --format='%h %s' @{u}.. -- "$XIANTONG_PATH"
    git status --porcelain | cut -c4- | sort -u | uniq -c | head -n 3 | tr a-z A-Z
    find . -name '*.md' -mmin -60 ! -path "./$XIANTONG_LABEL"
    { date; printf '%-10s %05d\n' "$XIANTONG_LABEL" 3; } >> ~/a.log 2>> ~/b.log # a comment
    command -v jq &>/dev/null`),
)("allows %s", (command) => expect(checkSafeCommand(command)).toMatchObject({ allowed: true }));

test.each(
  lines(String.raw`
    touch x ⇒ touch
    ./ls ⇒ ./ls
    $XIANTONG_LABEL ⇒ $XIANTONG_LABEL
    constructor ⇒ constructor
    echo x | xargs touch ⇒ xargs
    env touch x ⇒ env touch x
    command touch x ⇒ command touch x
    echo "[$(date)]" ⇒ $(date)
    cat <(ls) ⇒ <(ls)
    echo $((X)) ⇒ $((X))
    echo $[X] ⇒ $[X]
    ((X)) ⇒ ((X))
    echo §{X@P} ⇒ X@P
    echo §{!X} ⇒ !X
    echo §{a[X]} ⇒ a[X]
    echo §{X:Y} ⇒ X:Y
    echo §{PATH:=.} ⇒ PATH:=
    echo §{X:-$(date)} ⇒ $(date)
    echo "§{X#<(date)}" ⇒ <(date)
    PATH=. ls ⇒ PATH=.
    ls & ls ⇒ ls &
    ls() { :; } ⇒ ls()
    for PATH in .; do ls; done ⇒ for PATH
    echo 'open ⇒ not valid bash
    echo x > a.log ⇒ > a.log
    echo x &>> a.log ⇒ &>> a.log
    echo x >& a.log ⇒ >& a.log
    echo x >> ~/.bashrc ⇒ >> ~/.bashrc
    echo x >> "$X.log" ⇒ $X.log
    echo x >> *.log ⇒ *.log
    echo x >> ~root/a.log ⇒ ~root
    echo x >> automations-history.jsonl ⇒ own files
    echo x {PATH}>> a.log ⇒ {PATH}
    cd "$X"; echo x >> a.log ⇒ relative path
    cat < a ⇒ < a
    cat <<< a ⇒ <<< a
    printf -v PATH . ⇒ printf -v
    printf %n PATH ⇒ %n
    printf "$X" ⇒ literal format
    date -s never ⇒ date -s
    date "$X" ⇒ clock
    test -v "$X" ⇒ test -v
    [ "$X" "$Y" ] ⇒ plain test
    [[ -v $X ]] ⇒ -v
    [[ $X -eq 1 ]] ⇒ arithmetic
    sort -uo x ⇒ -uo
    sort --out=x ⇒ --out
    sort --compress-program=touch ⇒ --compress-program
    sort $X ⇒ option
    sort * ⇒ option
    sort -k"$X" -- "$Y" ⇒ option
    ls "-$X" ⇒ option
    uniq a b ⇒ uniq b
    find . -delete ⇒ -delete
    find "$X" ⇒ option
    jq "$X" ⇒ literal filter
    git push ⇒ git push
    git -c core.pager=x log ⇒ git -c
    git log --output=x ⇒ --output
    git log "$X" ⇒ option
    git log -n "$X" ⇒ option
    git diff --ext-diff ⇒ --ext-diff
    git branch x ⇒ git branch x
    git remote add x y ⇒ git remote add
    osascript -e 'do shell script "x"' ⇒ display notification
    osascript -e 'display notification "a" & (do shell script "x")' ⇒ display notification
    osascript -e "display notification \"$X\"" ⇒ display notification`).map((line) => line.split(" ⇒ ")),
)("blocks %s", (command, named) => {
  const { message } = checkSafeCommand(command);
  expect(message).toMatch(/^Bash command blocked: .*"allow-all"/);
  expect(message).toContain(named);
});

test("each log is listed once, and a quoted tilde is a folder's name", () => {
  expect(checkSafeCommand('ls >> ~/a.log 2>> ~/a.log; ls >> "~/b.log"').logs).toEqual(["~/a.log", "./~/b.log"]);
});
