components:
  - name: logging
    services: ["monitoring/loki*"]
    api-groups: [loki.grafana.com]
    ansible-roles: [loki, vector]
    role: timed
patterns:
  - {match: 'step (?<step>\w+)', name: $step, component: steps}
thresholds:
  min-delta: 25s
  min-percent: 10
  components:
    percona: {min-delta: 45s, min-percent: 20}
fail-on: [failed, not-reached, not-seen, missing, slower, drift]
ignore: [goldpinger, "monitoring/*-pushgateway"]
expect:
  - {kind: missing, component: "{logging,rook-ceph,staffeln}", reason: not in this profile}
