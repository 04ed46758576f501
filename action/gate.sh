#!/usr/bin/env bash
# The second step of action.yml: runs jmhstat, fills the job summary, and exits as jmhstat did.
#
# Exit code 1 tells the workflow that a benchmark got slower, so whatever else goes wrong exits 2.
set -euo pipefail
trap 'exit 2' ERR

reports=$(mktemp -d "$RUNNER_TEMP/jmhstat-reports.XXXXXX")
errors=$reports/.errors

# Benchmark names and build logs are the users' text, and must not be taken for workflow commands.
show_as_text() {
  local token="jmhstat-$RANDOM$RANDOM$RANDOM"
  echo "::stop-commands::$token"
  cat
  echo "::$token::"
}

finish() {
  printf 'exit-code=%s\nreports=%s\n' "$1" "$reports" >>"$GITHUB_OUTPUT"
  exit "$1"
}

# Ends without a verdict. The message also becomes report.md, so that a comment made from that
# file never goes on showing an earlier verdict.
give_up() {
  local first_line=${1%%$'\n'*}
  echo "::error title=jmhstat::${first_line//'%'/%25}"
  printf '### jmhstat gave no verdict\n\n    %s\n' "${1//$'\n'/$'\n'    }" >"$reports/report.md"
  cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
  finish 2
}

# Adds the words of the input named $1, whose text is $2, to the arguments. Spaces outside quotes part them, and
# nothing is evaluated. A backslash is an ordinary character unless a quote or a space follows it outside quotes.
add_words() {
  local text="${2//$'\r'/} " word='' quote='' character
  while [[ -n $text ]]; do
    character=${text:0:1}
    text=${text:1}
    if [[ -n $quote ]]; then
      if [[ $character == "$quote" ]]; then quote=''; else word+=$character; fi
    elif [[ $character == "\\" && $text == [\"\'\ ]?* ]]; then
      word+=${text:0:1}
      text=${text:1}
    elif [[ $character == [\"\'] ]]; then
      quote=$character
    elif [[ $character == [[:space:]] ]]; then
      if [[ -n $word ]]; then arguments+=("$word"); fi
      word=''
    else
      word+=$character
    fi
  done
  if [[ -n $quote ]]; then give_up "error: the input \`$1\` has a quote that is not closed"; fi
}

add_lines() {
  local line
  while read -r line; do
    if [[ -n $line ]]; then arguments+=("$line"); fi
  done <<<"${1//$'\r'/}"
}

base=${JMHSTAT_BASE:-}
base=${base//[$'\r\n']/}
inputs=${JMHSTAT_INPUTS:-}
jmh_args=${JMHSTAT_JMH_ARGS:-}
shard=${JMHSTAT_SHARD:-}
shard=${shard//[[:space:]]/}
if [[ -n $base && -z $inputs ]]; then
  arguments=(run "--git=$base")
elif [[ -z $base && -n $inputs && -z $jmh_args$shard ]]; then
  arguments=(gate)
else
  give_up "error: give the Action either \`base\`, with any \`jmh-args\` and \`shard\`, to measure, or \`inputs\` to judge existing results"
fi

if [[ -n $shard ]]; then
  # The folder is named at once, so that a shard which fails can still be uploaded.
  folder=$(mktemp -d "$RUNNER_TEMP/jmhstat-shard.XXXXXX")
  printf 'folder=%s\n' "$folder" >>"$GITHUB_OUTPUT"
  arguments+=("--shard=$shard" "--out=$folder")
fi

arguments+=(--format github)
for name in report.txt report.md report.html report.json junit.xml; do
  arguments+=(--report "$reports/$name")
done
add_words options "${JMHSTAT_OPTIONS:-}"
arguments+=(--)
add_words jmh-args "$jmh_args"
add_lines "$inputs"

# Progress is shown as it comes, and the annotations once workflow commands are obeyed again.
code=0
{ "$JMHSTAT" "${arguments[@]}" >"$reports/.annotations"; } 2>&1 | tee "$errors" | show_as_text || code=$?

if [[ ! -f $reports/report.md ]]; then
  message=$(sed -n '/^error: /,$p' "$errors")
  give_up "${message:-error: jmhstat ended with the status $code, and wrote no report}"
fi
cat "$reports/.annotations"
cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
show_as_text <"$reports/report.txt"
finish "$code"
