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

# Adds the words of the input named $1, whose text is $2, to the arguments.
add_words() {
  local word
  # xargs splits at spaces outside quotes, and evaluates nothing.
  xargs printf '%s\0' <<<"${2//$'\r'/}" >"$reports/.words" 2>/dev/null ||
    give_up "error: the input \`$1\` has a quote that is not closed"
  while IFS= read -r -d '' word; do
    if [[ -n $word ]]; then arguments+=("$word"); fi
  done <"$reports/.words"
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
if [[ -n $base && -z $inputs ]]; then
  arguments=(run "--git=$base")
elif [[ -z $base && -n $inputs && -z $jmh_args ]]; then
  arguments=(gate)
else
  give_up "error: give the Action either \`base\`, with any \`jmh-args\`, to measure, or \`inputs\` to judge existing results"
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
