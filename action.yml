name: bootdiff
description: >-
  Run a deployment, compare it with the last healthy runs of the main branch, and fail if something is
  broken, missing or slower.

inputs:
  command:
    description: The shell command that deploys. Without one, only the cluster is watched.
    default: ""
  name:
    description: >-
      The name of this set of baselines. Give each leg of a matrix a name of its own.
    default: ${{ github.workflow }}-${{ github.job }}
  save:
    description: >-
      Whether a healthy run becomes a baseline. By default, it does for a push to the default branch, and
      for a scheduled or manual run of it.
    default: ${{ github.event_name == 'schedule' || ((github.event_name == 'push' || github.event_name == 'workflow_dispatch') && github.ref_name == github.event.repository.default_branch) }}
  keep:
    description: How many baselines are kept.
    default: "10"
  allow-no-baseline:
    description: >-
      Whether a run may pass on its health alone while there is no baseline. A run that is to be saved
      always may, or there would never be a first one.
    default: "false"
  fail-on:
    description: >-
      The kinds of finding that fail the job, separated by commas. By default, bootdiff.yaml decides.
    default: ""
  give-up-after:
    description: Stop the deployment once a component is this much later than in any baseline, such as 10m.
    default: ""
  timeout:
    description: Stop the deployment if the run has not ended after this long, such as 1h.
    default: ""
  kubeconfig:
    description: The cluster's kubeconfig, which need not exist yet. The default is that of kubectl.
    default: ""
  arguments:
    description: Further arguments for `bootdiff watch`, one on each line, as in `--min-delta=30s`.
    default: ""

outputs:
  reports:
    description: The folder that holds report.html, diff.json, timeline.yaml and history.html.
    value: ${{ steps.prepare.outputs.reports }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        INPUT_NAME: ${{ inputs.name }}
        # In later steps, these may name an action that this one uses.
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'

    - id: program
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: bootdiff-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.prepare.outputs.version }}
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ steps.prepare.outputs.repository }}
        ACTION_REF: ${{ steps.prepare.outputs.ref }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: baselines
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.baselines }}
        key: bootdiff-baselines-${{ steps.prepare.outputs.name }}.${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: bootdiff-baselines-${{ steps.prepare.outputs.name }}.
    - id: history
      if: inputs.save == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.history }}
        key: bootdiff-history-${{ steps.prepare.outputs.name }}.${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: bootdiff-history-${{ steps.prepare.outputs.name }}.

    - shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_SAVE: ${{ inputs.save }}
        INPUT_KEEP: ${{ inputs.keep }}
        INPUT_ALLOW_NO_BASELINE: ${{ inputs.allow-no-baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_GIVE_UP_AFTER: ${{ inputs.give-up-after }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      # With exec, the signal of a cancelled job reaches bootdiff, which then still writes its reports.
      run: exec "$GITHUB_ACTION_PATH/scripts/action" watch

    # A healthy run is saved even if it was slower and has failed the job.
    - if: ${{ !cancelled() && inputs.save == 'true' && steps.baselines.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.baselines }}
        key: ${{ steps.baselines.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && steps.history.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.history }}
        key: ${{ steps.history.outputs.cache-primary-key }}
    - if: ${{ always() && steps.baselines.outcome == 'success' }}
      shell: bash
      env:
        INPUT_NAME: ${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" publish'
    - if: ${{ always() && steps.prepare.outcome == 'success' }}
      uses: actions/upload-artifact@v6
      with:
        name: bootdiff-${{ steps.prepare.outputs.name }}
        path: ${{ steps.prepare.outputs.reports }}
        if-no-files-found: ignore
        overwrite: true
