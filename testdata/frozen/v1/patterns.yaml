schema: bootdiff/timeline/v1
label: openshift-install.log
kubernetes: null
source: patterns
kinds:
  - custom
end: 2180.0
components:
  - {name: infrastructure, start: 4.0, end: 330.0, duration: 326.0}
  - {name: api, start: 330.0, end: 490.0, duration: 160.0}
  - {name: bootstrap, start: 490.0, end: 1180.0, duration: 690.0}
  - {name: teardown, start: 1180.0, end: 1260.0, duration: 80.0}
  - {name: operators, start: 1260.0, end: 2180.0, duration: 920.0}
  - {name: done, start: 2180.0, end: null, duration: null}
milestones:
  - {at: 4.0, kind: custom, name: Creating infrastructure resources, component: infrastructure, role: timed, rule: given by the log, owner: infrastructure, line: 2, offset: 77}
  - {at: 330.0, kind: custom, name: wait for the API, component: api, role: timed, rule: given by the log, owner: api, line: 3, offset: 164}
  - {at: 490.0, kind: custom, name: wait for bootstrap, component: bootstrap, role: timed, rule: given by the log, owner: bootstrap, line: 5, offset: 376}
  - {at: 1180.0, kind: custom, name: Destroying the bootstrap resources, component: teardown, role: timed, rule: given by the log, owner: teardown, line: 6, offset: 494}
  - {at: 1260.0, kind: custom, name: wait for operators, component: operators, role: timed, rule: given by the log, owner: operators, line: 7, offset: 582}
  - {at: 2180.0, kind: custom, name: Install complete!, component: done, role: timed, rule: given by the log, owner: done, line: 8, offset: 737}
evidence: []
warnings: []
