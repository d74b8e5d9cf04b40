# A composite action has no post step, so a job uses this one twice. See docs/ci.md.
name: proctrace
description: Trace a job's builds, and report where their time and memory went.

inputs:
  mode:
    description: '`start` before the build, then `finish` after it, under `if: always()`.'
    default: start
  archive:
    description: >-
      For start: the path of an archive from `make dist`. Without it, proctrace comes from PATH,
      or else is built.
    default: ''
  baseline:
    description: 'For finish: a trace, a folder of traces, or a folder of such folders, to compare with.'
    default: ''
  keep-runs:
    description: 'For finish: add this run to the baseline folder, and keep this many runs there.'
    default: ''
  fail-above:
    description: 'For finish: fail if the total grew by more than this percentage of the baseline.'
    default: ''
  metric:
    description: 'For finish: the total to judge, which is `cpu`, `wall` or `memory`.'
    default: cpu
  upload:
    description: 'For finish: `false` uploads no artifact.'
    default: 'true'
  name:
    description: "For finish: how the artifact's name starts. The default is `proctrace-JOB`."
    default: ''

outputs:
  traces:
    description: The folder that holds the traces. Empty if there are none.
    value: ${{ steps.finish.outputs.traces }}
  artifact:
    description: The artifact's name. Empty if there are no traces, or `upload` is false.
    value: ${{ steps.finish.outputs.artifact }}
  verdict:
    description: With `fail-above` and traces, one of `passed`, `exceeded` and `unknown`.
    value: ${{ steps.finish.outputs.verdict }}

runs:
  using: composite
  steps:
    # In a container job, only the variable has the action's path as the container sees it.
    - name: Switch tracing on
      if: runner.os == 'Linux' && inputs.mode != 'finish'
      continue-on-error: true
      shell: sh
      run: sh "$GITHUB_ACTION_PATH/start"
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ARCHIVE: ${{ inputs.archive }}

    - name: Switch tracing off, and report
      id: finish
      if: always() && runner.os == 'Linux' && inputs.mode == 'finish'
      continue-on-error: true
      shell: sh
      run: sh "$GITHUB_ACTION_PATH/finish"
      env:
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_KEEP_RUNS: ${{ inputs.keep-runs }}
        INPUT_FAIL_ABOVE: ${{ inputs.fail-above }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_UPLOAD: ${{ inputs.upload }}
        INPUT_NAME: ${{ inputs.name }}
        MATRIX_INDEX: ${{ strategy.job-index }}

    - name: Upload the traces
      if: always() && steps.finish.outputs.artifact != ''
      continue-on-error: true
      # A policy that requires pinned actions checks this line even when the step is skipped.
      uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
      with:
        name: ${{ steps.finish.outputs.artifact }}
        path: ${{ steps.finish.outputs.traces }}

    - name: Fail above the threshold
      if: always() && steps.finish.outputs.verdict == 'exceeded'
      shell: sh
      run: |
        echo '::error title=proctrace::The build grew by more than fail-above allows: see the job summary.'
        exit 1
