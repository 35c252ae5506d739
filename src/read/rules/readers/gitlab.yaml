# A job's trace. Its sections carry their own time, so the runner need not stamp the lines.
name: gitlab
recognise: ["Running with gitlab-runner ", "section_start:"]
nests: true
clean-up: [after_script, archive_cache_on_failure, upload_artifacts_on_failure, cleanup_file_variables]
patterns:
  - {match: '^Running with gitlab-runner ', marks: run}
  - {match: 'section_start:(?<time>\d+):(?<name>[\w.-]+)', name: $name, at: $time}
  - {match: 'section_end:(?<time>\d+):(?<name>[\w.-]+)', name: $name, at: $time, marks: end}
  # The verdict comes last, after the clean-up, and does not say which section it is about.
  - {match: '^ERROR: (Job failed.*)', marks: blame, message: $1}
  - {match: '^Job succeeded', marks: finish}
