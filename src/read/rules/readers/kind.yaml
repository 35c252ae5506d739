# `kind create cluster`, behind any timestamps.
name: kind
recognise: ['Creating cluster "']
patterns:
  - {match: '^\s*• ([A-Z][A-Za-z -]*[A-Za-z]).* \.\.\.$', name: kind $1, component: kind}
  - {match: '^\s*✓ ([A-Z][A-Za-z -]*[A-Za-z])', name: kind $1, marks: end}
  # kind goes on after this, as it must if the cluster's network is installed later.
  - {match: 'WARNING: Timed out waiting for Ready', marks: end}
  # The step that failed is still open, and this line follows it with the reason.
  - {match: '^ERROR: (failed to create cluster.*)', marks: failure, message: $1}
