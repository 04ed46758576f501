name: jmhstat
description: Fails the job when JMH results regressed, and says so in the job summary and in annotations.
branding:
  icon: bar-chart-2
  color: blue

inputs:
  inputs:
    description: The results to compare, one to a line, the base first. Each is a file, a directory or LABEL=PATH.
    required: true
  options:
    description: Further options of `jmhstat gate`. Quotes group words; nothing is expanded.
    default: ""
  working-directory:
    description: Where the paths start, and where jmhstat.toml is looked for.
    default: "."

outputs:
  exit-code:
    description: 0 where the gate passed, 1 where it failed, 2 for bad input or nothing to test.
    value: ${{ steps.gate.outputs.exit-code }}
  reports:
    description: A directory with report.md, report.html, report.json and junit.xml.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Build jmhstat
      shell: bash
      run: cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/jmhstat"
    - name: Gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Through the environment, the inputs are data to the shell and never code.
      env:
        JMHSTAT: ${{ runner.temp }}/jmhstat/bin/jmhstat
        JMHSTAT_INPUTS: ${{ inputs.inputs }}
        JMHSTAT_OPTIONS: ${{ inputs.options }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
