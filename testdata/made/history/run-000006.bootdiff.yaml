# Written by `bootdiff save`, which may delete it again.
schema: bootdiff/timeline/v1
label: night.json
started: "2026-11-06T03:00:00Z"
clock: "2026-11-06T03:00:00Z"
meta:
  commit: c006
kubernetes: null
source: objects
sources: [objects]
end: 188.0
critical_path: [percona, keycloak, octavia]
components:
  - {name: percona, start: 0.0, end: 89.0, duration: 89.0, basis: measured, wait: 0.0, spans: [{start: 0.0, end: 89.0}]}
  - {name: keycloak, start: 89.0, end: 150.0, duration: 61.0, basis: measured, wait: 0.0, spans: [{start: 89.0, end: 150.0}]}
  - {name: octavia, start: 150.0, end: 188.0, duration: 38.0, basis: measured, wait: 0.0, spans: [{start: 150.0, end: 188.0}]}
kinds: [workload]
coverage:
  - {source: objects, start: 0.0, end: 188.0, has_start: true, kinds: [workload], sights: [absence, headless, readiness, statuses, specs], uncollected: [StatefulSet, DaemonSet, Job, CronJob], resolution: 1.0}
milestones:
  - {at: 0.0, component: percona, kind: workload, name: percona/percona, end: 89.0, role: timed, rule: catalogue, sort: Deployment, chart: percona-1.4.0, replicas: 1, line: 0, offset: 0}
  - {at: 89.0, component: keycloak, kind: workload, name: keycloak/keycloak, end: 150.0, role: timed, rule: catalogue, sort: Deployment, chart: keycloak-0.1.0, replicas: 1, line: 0, offset: 0}
  - {at: 150.0, component: octavia, kind: workload, name: octavia/octavia, end: 188.0, role: timed, rule: catalogue, sort: Deployment, chart: octavia-0.3.1, replicas: 1, line: 0, offset: 0}
evidence: []
warnings: []
