# Written by `bootdiff save`, which may delete it again.
schema: bootdiff/timeline/v1
label: night.json
started: "2026-11-10T03:00:00Z"
clock: "2026-11-10T03:00:00Z"
meta:
  commit: c010
kubernetes: null
source: objects
sources: [objects]
end: 541.0
no_baseline: true
critical_path: [percona, keycloak, octavia]
components:
  - {name: percona, start: 0.0, end: 93.0, duration: 93.0, basis: measured, wait: 0.0, spans: [{start: 0.0, end: 93.0}]}
  - {name: keycloak, start: 93.0, end: 241.0, duration: 148.0, basis: measured, wait: 0.0, spans: [{start: 93.0, end: 241.0}]}
  - {name: octavia, start: 241.0, end: null, duration: null, basis: open, wait: 0.0, spans: [{start: 241.0, end: 541.0}]}
kinds: [workload]
coverage:
  - {source: objects, start: 0.0, end: 541.0, has_start: true, kinds: [workload], sights: [absence, headless, readiness, statuses, specs], uncollected: [StatefulSet, DaemonSet, Job, CronJob], resolution: 1.0}
milestones:
  - {at: 0.0, component: percona, kind: workload, name: percona/percona, end: 93.0, role: timed, rule: catalogue, sort: Deployment, chart: percona-1.4.0, replicas: 1, line: 0, offset: 0}
  - {at: 93.0, component: keycloak, kind: workload, name: keycloak/keycloak, end: 241.0, role: timed, rule: catalogue, sort: Deployment, chart: keycloak-0.2.0, replicas: 1, line: 0, offset: 0}
  - {at: 241.0, component: octavia, kind: workload, name: octavia/octavia, outcome: unready, symptom: pending, count: {ready: 0, of: 1}, message: "octavia/octavia: 0 of 1 pods are ready", role: timed, rule: catalogue, sort: Deployment, chart: octavia-0.3.1, replicas: 1, line: 0, offset: 0}
evidence: []
warnings: []
