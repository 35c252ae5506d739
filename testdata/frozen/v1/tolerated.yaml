schema: bootdiff/timeline/v1
label: base.txt
started: "2030-01-01T10:00:00Z"
clock: "2030-01-01T10:00:00Z"
kubernetes: null
source: tools
sources: [tools]
end: 17.0
critical_path: [set up job, actions/checkout, make audit, make smoke]
components:
  - {name: set up job, start: 0.0, end: 2.0, duration: 2.0, basis: measured, wait: 0.0, spans: [{start: 0.0, end: 2.0}]}
  - {name: actions/checkout, start: 2.0, end: 4.0, duration: 2.0, basis: measured, wait: 0.0, spans: [{start: 2.0, end: 4.0}]}
  - {name: make audit, start: 4.0, end: 7.0, duration: 3.0, basis: measured, wait: 0.0, spans: [{start: 4.0, end: 7.0}]}
  - {name: make smoke, start: 7.0, end: 17.0, duration: 10.0, basis: measured, wait: 0.0, spans: [{start: 7.0, end: 17.0}]}
kinds: [step]
coverage:
  - {source: tools, tool: github-actions, start: 0.0, end: 17.0, has_start: true, kinds: [step], sights: [absence], resolution: 1.0}
milestones:
  - {at: 0.0, component: set up job, kind: step, name: set up job, end: 2.0, role: timed, rule: given by the log, tool: github-actions, line: 1, offset: 0}
  - {at: 2.0, component: actions/checkout, kind: step, name: actions/checkout, end: 4.0, role: timed, rule: given by the log, tool: github-actions, line: 2, offset: 63}
  - {at: 4.0, component: make audit, kind: step, name: make audit, end: 7.0, failed: true, message: Process completed with exit code 1., role: timed, rule: given by the log, tool: github-actions, tolerated: true, line: 4, offset: 167}
  - {at: 7.0, component: make smoke, kind: step, name: make smoke, end: 17.0, role: timed, rule: given by the log, tool: github-actions, line: 7, offset: 336}
evidence: []
warnings: []
