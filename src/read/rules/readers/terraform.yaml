# `terraform apply` and `tofu apply`, as text and with `-json`, also through Terragrunt.
name: terraform
recognise:
  [": Creating...", ": Modifying...", ": Destroying...", ": Refreshing state...", "│ Error: ", "Planning failed. ",
   " planned the following actions, but ", '"@module":"terraform.ui"', '"@module":"tofu.ui"']
prefix: '^\s*(?:STDOUT|STDERR|ERROR|WARN|INFO) +(?:\[([^\]]+)\] +)?(?:tofu|terraform)\S*: ?'
patterns:
  - {field: hook.action, match: '^(?:read|noop)$', marks: nothing}
  - {field: type, match: '^refresh_complete$', name: '${.hook.resource.addr}', marks: untouched}
  - {field: type, match: '^apply_start$', name: '${.hook.resource.addr}'}
  - {field: type, match: '^apply_complete$', name: '${.hook.resource.addr}', marks: end}
  - {field: type, match: '^apply_errored$', name: '${.hook.resource.addr}', marks: failure}
  - {field: diagnostic.severity, match: '^error$', name: '${.diagnostic.address}', marks: failure, message: '${.diagnostic.summary}'}
  - {field: diagnostic.severity, match: '^error$', marks: reason, message: '${.diagnostic.summary}'}
  - {field: '@message', match: '^(?:Apply|Destroy) complete!', marks: finish}

  - {match: '^(?<address>[\w-]+\.\S.*?): Refreshing state\.\.\.', name: $address, marks: untouched}
  - match: '^(?<address>[\w-]+\.\S.*?): (?:Creating|Modifying|Destroying)\.\.\.'
    name: $address
  - match: '^(?<address>[\w-]+\.\S.*?): Still \w+\.\.\. \[(?:.*, )?(?<took>\w+) elapsed\]'
    name: $address
    marks: progress
    took: $took
  - match: '^(?<address>[\w-]+\.\S.*?): (?:Creation|Modifications|Destruction) complete after (?<took>\w+)'
    name: $address
    marks: end
    took: $took
  # An error names its resource two lines further down, and so does a warning.
  - {match: '^(?:│ )?Error: (.+)', marks: reason, message: $1}
  - {match: '^(?:│ )?Warning: ', marks: reason}
  - {match: '^(?:│ )?\s+with (\S.*),$', name: $1, marks: blame}
  - {match: '^(?:Apply|Destroy) complete!', marks: finish}
