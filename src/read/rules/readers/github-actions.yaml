# A job's log: raw, from the zip, or from `gh run view --log`.
# The runner prints what a step runs, and not the name that the workflow gives it.
name: github-actions
recognise: ["Current runner version: ", "##[group]Run "]
patterns:
  - {match: '^Current runner version: ', name: set up job, marks: run}
  - {match: '^##\[group\]Run ([\w.-]+/[\w./-]+)@\S+$', name: $1, marks: step, goes-on: true}
  - {match: '^##\[group\]Run (.+)', name: $1, marks: step, goes-on: true}
  - {match: '^Post job cleanup\.$', name: post job, marks: step}
  - {match: '^##\[error\](.*)', marks: failure, message: $1}
  - {match: '^Cleaning up orphan processes', marks: finish}
