name: jmhstat
description: Fails the job when JMH benchmarks got slower, and says so in the job summary and in annotations.
branding:
  icon: bar-chart-2
  color: blue

inputs:
  base:
    description: The branch, tag or commit to measure the checkout against. Give either this or `inputs`.
    default: ""
  inputs:
    description: Results that exist already, one to a line, the base first. Each is a file, a directory or LABEL=PATH. A directory of shards is merged.
    default: ""
  shard:
    description: With `base`, the share of the benchmarks that this job measures, such as 2/8.
    default: ""
  options:
    description: Further options of `jmhstat run` or `jmhstat gate`. Quotes group words; nothing is expanded.
    default: ""
  jmh-args:
    description: With `base`, arguments for JMH, such as a pattern or `-prof gc`. They are split as `options` are.
    default: ""
  working-directory:
    description: Where the paths start, and where jmhstat.toml is looked for.
    default: "."

outputs:
  exit-code:
    description: 0 where the gate passed, 1 where it failed, 2 where there is no verdict.
    value: ${{ steps.gate.outputs.exit-code }}
  reports:
    description: A directory with report.txt, report.md, report.html, report.json and junit.xml.
    value: ${{ steps.gate.outputs.reports }}
  folder:
    description: With `shard`, the run folder, which the merging job needs.
    value: ${{ steps.gate.outputs.folder }}

runs:
  using: composite
  steps:
    - name: Install jmhstat
      shell: bash
      env:
        JMHSTAT_REPOSITORY: ${{ github.action_repository }}
        JMHSTAT_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Through the environment, the inputs are data to the shell and never code.
      env:
        JMHSTAT: ${{ runner.temp }}/jmhstat/bin/jmhstat
        JMHSTAT_BASE: ${{ inputs.base }}
        JMHSTAT_INPUTS: ${{ inputs.inputs }}
        JMHSTAT_SHARD: ${{ inputs.shard }}
        JMHSTAT_OPTIONS: ${{ inputs.options }}
        JMHSTAT_JMH_ARGS: ${{ inputs.jmh-args }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
