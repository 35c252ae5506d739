# `helm install` and `helm upgrade` with `--debug`. Helm 4, and Helm 3 before 3.16, print no times.
name: helm
recognise: ["getting history for release", "preparing upgrade", "Original chart version", "Error: INSTALLATION FAILED", "Error: UPGRADE FAILED"]
patterns:
  - {match: '\[debug\] (?:getting history for release|preparing upgrade for) (\S+)', name: $1, component: $1}
  - {match: 'msg="(?:getting history for release|preparing upgrade)" \w+=(\S+)', name: $1, component: $1}
  - {match: 'msg="creating release" key=sh\.helm\.release\.v1\.(\S+)\.v\d+', name: $1, component: $1}
  # A plain install of Helm 3 names its release only when it is done.
  - {match: '\[debug\] Original chart version', name: ''}
  - {match: '^NAME: (\S+)$', name: $1, component: $1, marks: end}
  - {match: '^Error: (.+)', marks: failure, message: $1}
