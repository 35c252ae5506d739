# bootdiff.yaml, for a GitHub Actions job's raw log
patterns:
  # Leaves out an action's version, so that an upgrade is the same step.
  - {match: '##\[group\]Run (?<step>[^@]+)', name: $step}
  # Gives the last step an end.
  - {match: '^Cleaning up orphan processes', name: end of job}
