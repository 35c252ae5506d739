# `helmfile sync` and `helmfile apply`. The closing tables state each release's duration.
name: helmfile
recognise: ["Upgrading release="]
wraps: [helm]
patterns:
  - {match: '^Upgrading release=([^,\s]+)', name: $1, component: $1}
  - {match: '^([a-z0-9][a-z0-9.-]*) +\S.* (\d[\dhm.]*s)\s*$', name: $1, marks: duration, took: $2}
  - {match: 'failed processing release ([^:\s]+): ', name: $1, marks: failure}
