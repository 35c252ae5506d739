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
      The name of this set of baselines. By default, runs share their baselines if they have the same job
      and the same command, in any workflow. Give each leg of a matrix a name of its own.
    default: ""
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
  pod-logs:
    description: >-
      Whether to quote the logs of the containers that have failed. Use it only where the reports stay private.
    default: "false"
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
        INPUT_COMMAND: ${{ inputs.command }}
        # In later steps, these may name an action that this one uses.
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'

    - id: program
      uses: actions/cache/restore@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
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
      uses: actions/cache/save@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: baselines
      uses: actions/cache/restore@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ steps.prepare.outputs.baselines }}
        key: bootdiff-baselines-${{ steps.prepare.outputs.name }}.${{ github.run_id }}-${{ github.run_attempt }}
        # A pull request that changes the command is held against the latest baselines of its job.
        restore-keys: |
          bootdiff-baselines-${{ steps.prepare.outputs.name }}.
          ${{ inputs.name == '' && inputs.save != 'true' && format('bootdiff-baselines-{0}--', github.job) || '' }}
    - id: history
      if: inputs.save == 'true'
      uses: actions/cache/restore@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ steps.prepare.outputs.history }}
        key: bootdiff-history-${{ steps.prepare.outputs.name }}.${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: bootdiff-history-${{ steps.prepare.outputs.name }}.

    - shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_NAME: ${{ steps.prepare.outputs.name }}
        INPUT_POD_LOGS: ${{ inputs.pod-logs }}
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

    - if: ${{ always() && steps.baselines.outcome == 'success' }}
      shell: bash
      env:
        INPUT_NAME: ${{ steps.prepare.outputs.name }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" publish'
    # A healthy run is saved even if it was slower and has failed the job.
    - if: ${{ !cancelled() && inputs.save == 'true' && steps.baselines.outcome == 'success' }}
      uses: actions/cache/save@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ steps.prepare.outputs.baselines }}
        key: ${{ steps.baselines.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && steps.history.outcome == 'success' }}
      uses: actions/cache/save@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ steps.prepare.outputs.history }}
        key: ${{ steps.history.outputs.cache-primary-key }}
    - if: ${{ always() }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" tidy'
    - if: ${{ always() && steps.prepare.outcome == 'success' }}
      uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6
      # GitHub Enterprise Server does not support this version, and that is no fault of the deployment.
      continue-on-error: true
      with:
        name: bootdiff-${{ steps.prepare.outputs.name }}
        path: ${{ steps.prepare.outputs.reports }}
        if-no-files-found: ignore
        overwrite: true
