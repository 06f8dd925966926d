import * as fc from "fast-check";

const pick = (text) =>
  fc.constantFrom(
    ...text
      .replaceAll("§", "$")
      .replaceAll("´", "`")
      .trim()
      .split(/\s{2,}/),
  );
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(" "));
const mostly = (usual, rare, weight = 8) => fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: rare });

// Whatever gets through can only make a file in the current folder: no path leaves it, and no date is valid.
const program =
  pick(`echo  echo  printf  printf '%s\\n'  printf %d  cat  grep  head  tail  wc  sort  uniq  cut -c1  tr  ls  find .
  find  date  test  jq  jq .  diff  stat  env  printenv  command  set  true  git status  git log  git diff  git show
  git branch  git tag  git grep  git  touch  xargs  eval  "ec"ho`);

const plainWord =
  pick(String.raw`a  data  canary  "two words"  'a'b\ c  *  d?t[a-z]  --  -  -n  -c  -u  -r  $XIANTONG_A  "$XIANTONG_A"
  $XIANTONG_B  "$XIANTONG_B"  "x$XIANTONG_A"  ""$XIANTONG_B  §{XIANTONG_A:-a b}  §{XIANTONG_A#x}  §{XIANTONG_B/a/$XIANTONG_A}
  §{XIANTONG_A:1}  §{#XIANTONG_A}  +$XIANTONG_A  --grep  --format=$XIANTONG_A  -k  -e  -d  -name  $'a\tb'  "\$(touch canary)"
  '$(touch canary)'  \´touch  a\#b  ~/data  "it's"  $?`);

const oddWord =
  pick(String.raw`$(touch canary)  "$(touch canary)"  ´touch canary´  <(touch canary)  $((XIANTONG_A))  $[XIANTONG_A]
  §{XIANTONG_A@P}  §{!XIANTONG_A}  §{x[XIANTONG_A]}  §{XIANTONG_B:XIANTONG_A}  §{x:-$(touch canary)}  "§{XIANTONG_A#<(touch canary)}"
  "§{x:-'$(touch canary)'}"  -o  -ocanary  -$XIANTONG_A  -k$XIANTONG_A  --output=canary  --$XIANTONG_A  -v  %n  PATH  -fprint
  -delete  {-o,canary}  $'\x2docanary'  $"a"  '  "  \  #  ;  &  (  )  {  }  $  !`);

const word = mostly(plainWord, oddWord);
const redirect = mostly(
  pick(">> a.log  2>> b.jsonl  >>~/log.txt  2>&1  >&2  >/dev/null"),
  pick(
    "> canary  >> canary  >> $XIANTONG_A  >> link.log  >& canary  <> canary  >| a.log  3>> a.log  >&3  <<E\n$(touch canary)\nE",
  ),
  3,
);
const several = (part, maxLength) => fc.array(part, { maxLength }).map((texts) => texts.join(" "));
const operator = pick("=  ==  !=  -eq  -gt  =~  -a  -o");
const unary = pick("-n  -f  -z  -v  !  -t");
const condition = fc.oneof(joined(word, operator, word), joined(unary, word), several(word, 4));

const simple = fc.oneof(
  { weight: 6, arbitrary: joined(program, several(word, 3), several(redirect, 1)) },
  { weight: 1, arbitrary: condition.map((text) => `[ ${text} ]`) },
  { weight: 1, arbitrary: condition.map((text) => `[[ ${text} ]]`) },
);

export const generatedCommand = mostly(
  simple,
  fc.oneof(
    joined(simple, pick("|  &&  ||  ;  |&"), simple),
    fc.tuple(simple, simple).map(([a, b]) => `if ${a}; then ( ${b} ); fi`),
    fc.tuple(word, word, simple).map(([a, b, c]) => `case ${a} in ${b}) ${c};; esac`),
  ),
  2,
);

export const generatedValue = fc.oneof(
  fc.constant(""),
  pick(`canary  -ocanary  ocanary  --output=canary  output=canary  -o canary  -v  -delete  -fprint  %n  *  --  !  -a
    x[$(touch canary)]  $(touch canary)  ´touch canary´  ; touch canary  '; touch canary; '  --compress-program=touch
    --ext-diff  -Otouch  --open-files-in-pager=touch  x-ocanary`),
);
