# `helm install` and `helm upgrade`. Without `--debug`, and in Helm 4 or before 3.16, the lines need timestamps before them.
name: helm
recognise:
  - getting history for release
  - preparing upgrade
  - Original chart version
  - Installing it now.
  - has been upgraded. Happy
  - "helm install "
  - "helm upgrade "
  - "^NAME: "
  - "ubernetes cluster unreachable"
  - "Error: INSTALLATION FAILED"
  - "Error: UPGRADE FAILED"
patterns:
  - {match: '\[debug\] (?:getting history for release|preparing upgrade for) (\S+)', name: $1, component: $1}
  - {match: 'msg="(?:getting history for release|preparing upgrade)" \w+=(\S+)', name: $1, component: $1}
  - {match: 'msg="creating release" key=sh\.helm\.release\.v1\.(\S+)\.v\d+', name: $1, component: $1}
  - {match: '^Release "(\S+)" does not exist\. Installing it now', name: $1, component: $1, applies: true}
  # A plain install of Helm 3 names its release only when it is done.
  - {match: '\[debug\] Original chart version', name: ''}
  - {match: '(?:^|Run |\+ )helm (?:install|upgrade(?: --install| -i)?) ([a-z0-9][a-z0-9.-]*) ', name: $1, marks: announce}
  - {match: '\[debug\] (\w+ is not ready: .+)', marks: quote, message: $1}
  # The closing lines go to standard output, which the log may lack.
  - {match: '\[debug\] wait for resources succeeded', marks: may-end}
  - {match: '^Release "(\S+)" has been upgraded', name: $1, component: $1, marks: end, after-silence: true, mends: true,
     applies: true}
  # `helm status` prints this too, so it makes up for no failure.
  - {match: '^NAME: (\S+)$', name: $1, component: $1, marks: end, after-silence: true}
  - {match: '^Error: ((?:UPGRADE FAILED: |INSTALLATION FAILED: )?release (\S+) failed, .*)', name: $2, component: $2, marks: error, message: $1, after-silence: true}
  - {match: '^Error: (.+)', marks: error, message: $1}
  # This is something that the run did, and no error.
  - {match: '^Rollback was a success', name: helm rollback, marks: failure, message: a release was rolled back}
  # A dry run prints the same closing lines as a real one, with this status.
  - {match: '^STATUS: pending-\w+$', marks: skip}
  - {match: '^STATUS: deployed$', marks: present}
  - {match: '^STATUS: failed$', marks: blame, message: $0}
  - {match: '^Phase: +Failed$', marks: blame, message: one of its tests has failed}
  # Releases may be installed side by side, so these must not become another one's last words.
  - {match: '^(?:(?:LAST DEPLOYED|NAMESPACE|REVISION|DESCRIPTION): |TEST SUITE: None)', marks: nothing}
  # An error that ends in "1 error occurred:" goes on like this.
  - {match: '^\s*\* (.+)', marks: quote, message: $1}
