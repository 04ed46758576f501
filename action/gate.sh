#!/usr/bin/env bash
# The gate step of action.yml: runs jmhstat, fills the job summary, and exits as jmhstat did.
set -euo pipefail

reports=$(mktemp -d "$RUNNER_TEMP/jmhstat-reports.XXXXXX")
arguments=(gate --format github)
for name in report.txt report.md report.html report.json junit.xml; do
  arguments+=(--report "$reports/$name")
done

# xargs splits at spaces outside quotes, and evaluates nothing.
xargs printf '%s\0' <<<"${JMHSTAT_OPTIONS:-}" >"$reports/.options"
while IFS= read -r -d '' option; do
  if [[ -n $option ]]; then arguments+=("$option"); fi
done <"$reports/.options"

arguments+=(--)
while read -r input; do
  if [[ -n $input ]]; then arguments+=("$input"); fi
done <<<"${JMHSTAT_INPUTS//$'\r'/}"

code=0
"$JMHSTAT" "${arguments[@]}" 2>"$reports/.errors" || code=$?

if [[ -f $reports/report.md ]]; then
  cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
  # Benchmark names are the users' text, and must not be taken for workflow commands.
  token="jmhstat-$RANDOM$RANDOM$RANDOM"
  echo "::stop-commands::$token"
  cat "$reports/report.txt"
  echo "::$token::"
else
  message=$(head -n 1 "$reports/.errors")
  echo "::error title=jmhstat::${message//'%'/%25}"
  printf '### jmhstat gave no verdict\n\n    %s\n' "$message" >>"$GITHUB_STEP_SUMMARY"
fi

printf 'exit-code=%s\nreports=%s\n' "$code" "$reports" >>"$GITHUB_OUTPUT"
exit "$code"
