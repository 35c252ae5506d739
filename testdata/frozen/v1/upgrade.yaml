schema: bootdiff/timeline/v1
label: upgrade-1.json.gz
started: "2026-12-29T04:58:21Z"
clock: "2026-12-29T04:58:21Z"
kubernetes: null
source: objects
sources: [objects]
end: 36.0
critical_path: [postgresql]
components:
  - {name: redis, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: thumbnailer, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: mailroom, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: pricing, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: storefront, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: flannel, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: janitor, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: kubernetes, start: 0.0, end: null, duration: null, basis: null, wait: 0.0, spans: []}
  - {name: indexer, start: 4.0, end: 13.0, duration: 9.0, basis: measured, wait: 0.0, slack: 19.0, spans: [{start: 4.0, end: 13.0}]}
  - {name: search, start: 5.0, end: 13.0, duration: 8.0, basis: measured, wait: 0.0, slack: 19.0, spans: [{start: 5.0, end: 13.0}]}
  - {name: ledger, start: 8.0, end: 16.0, duration: 8.0, basis: measured, wait: 0.0, slack: 16.0, spans: [{start: 8.0, end: 16.0}]}
  - {name: postgresql, start: 8.0, end: 32.0, duration: 24.0, basis: measured, wait: 0.0, spans: [{start: 8.0, end: 32.0}]}
kinds: [service, workload, resource]
coverage:
  - source: objects
    start: 0.0
    end: 36.0
    has_start: true
    kinds: [service, workload, resource]
    sights: [absence, headless, readiness, pods, statuses, specs, beginning]
    uncollected:
      - Job
    resolution: 1.0
milestones:
  - at: 0.0
    component: redis
    kind: workload
    name: data/redis
    role: presence
    rule: catalogue
    owner: redis
    sort: Deployment
    images:
      - registry.example/redis:1.0
    replicas: 1
    spec:
      image redis: registry.example/redis:1.0
      resources redis: memory limit 48Mi
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: thumbnailer
    kind: workload
    name: media/thumbnailer
    role: presence
    rule: given by the log
    owner: thumbnailer
    sort: Deployment
    images:
      - registry.example/thumbnailer:1.0
    replicas: 1
    spec:
      image thumbnailer: registry.example/thumbnailer:1.0
      resources thumbnailer: cpu request 10m
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: ledger
    kind: workload
    name: shop/ledger
    role: presence
    rule: given by the log
    owner: ledger
    sort: Deployment
    images:
      - registry.example/ledger:1.0
    replicas: 1
    spec:
      env ledger: PASSWORD
      image ledger: registry.example/ledger:1.0
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: mailroom
    kind: workload
    name: shop/mailroom
    role: presence
    rule: given by the log
    owner: mailroom
    sort: Deployment
    images:
      - registry.example/mailroom:1.0
    replicas: 1
    spec:
      image mailroom: registry.example/mailroom:1.0
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: pricing
    kind: workload
    name: shop/pricing
    role: presence
    rule: given by the log
    owner: pricing
    needs:
      - data/redis
    sort: Deployment
    images:
      - registry.example/pricing:1.0
    replicas: 1
    spec:
      image pricing: registry.example/pricing:1.0
      image wait-for-redis: registry.example/toolbox:1.0
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: storefront
    kind: workload
    name: shop/storefront
    role: presence
    rule: given by the log
    owner: storefront
    needs:
      - shop/ledger
    sort: Deployment
    images:
      - registry.example/storefront:1.0
    replicas: 1
    spec:
      image log-shipper: registry.example/log-shipper:1.0
      image storefront: registry.example/storefront:1.0
      image wait-for-ledger: registry.example/toolbox:1.0
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: flannel
    kind: workload
    name: kube-flannel/kube-flannel-ds
    role: presence
    rule: catalogue
    owner: flannel
    sort: DaemonSet
    images:
      - registry.example/flannel:1.0
    spec:
      image flannel: registry.example/flannel:1.0
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: janitor
    kind: workload
    name: shop/janitor
    outcome: idle
    role: presence
    rule: given by the log
    owner: janitor
    sort: CronJob
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: indexer
    kind: service
    name: catalog/indexer
    role: presence
    rule: given by the log
    owner: indexer
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: search
    kind: service
    name: catalog/search
    role: presence
    rule: given by the log
    owner: search
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: postgresql
    kind: service
    name: data/postgresql
    role: presence
    rule: given by the log
    owner: postgresql
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: redis
    kind: service
    name: data/redis
    role: presence
    rule: catalogue
    owner: redis
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: kubernetes
    kind: service
    name: default/kubernetes
    role: presence
    rule: catalogue
    spec:
      port: 443/TCP to 6443 (https)
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: thumbnailer
    kind: service
    name: media/thumbnailer
    role: presence
    rule: given by the log
    owner: thumbnailer
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: ledger
    kind: service
    name: shop/ledger
    role: presence
    rule: given by the log
    owner: ledger
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: mailroom
    kind: service
    name: shop/mailroom
    role: presence
    rule: given by the log
    owner: mailroom
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: pricing
    kind: service
    name: shop/pricing
    role: presence
    rule: given by the log
    owner: pricing
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: storefront
    kind: service
    name: shop/storefront
    role: presence
    rule: given by the log
    owner: storefront
    spec:
      port: 8080/TCP
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 0.0
    component: kubernetes
    kind: resource
    name: nodes
    role: presence
    rule: catalogue
    owner: kubernetes
    tool: Node
    spec:
      node OS: Debian GNU/Linux 12 (bookworm)
      node count: "1"
      node kernel: 7.3.0-fc-v793
      node kubelet: v1.34.3
      node runtime: containerd://1.6.20
    clockless: true
    untouched: true
    line: 0
    offset: 0
  - at: 4.0
    component: indexer
    kind: workload
    name: catalog/indexer
    end: 13.0
    role: timed
    rule: given by the log
    owner: indexer
    sort: Deployment
    serving: 13.0
    spells:
      - {phase: creation, start: 4.0, end: 5.0}
      - {phase: pull-queue, start: 5.0, end: 6.0}
      - {phase: image-pull, start: 6.0, end: 6.0}
      - {phase: readiness, start: 6.0, end: 13.0}
    phases:
      pull-queue: 1.0
      image-pull: 0.0
      readiness: 7.0
    images:
      - registry.example/indexer:2.0
    replicas: 1
    spec:
      image indexer: registry.example/indexer:2.0
    rollout_after: 82.0
    line: 0
    offset: 0
  - at: 5.0
    component: search
    kind: workload
    name: catalog/search
    end: 13.0
    role: timed
    rule: given by the log
    owner: search
    sort: Deployment
    serving: 13.0
    spells:
      - {phase: creation, start: 5.0, end: 5.0}
      - {phase: scheduling, start: 5.0, end: 5.0}
      - {phase: start-up, start: 5.0, end: 7.0}
      - {phase: image-pull, start: 7.0, end: 7.0}
      - {phase: start-up, start: 7.0, end: 8.0}
      - {phase: readiness, start: 8.0, end: 13.0}
    phases:
      scheduling: 0.0
      image-pull: 0.0
      start-up: 3.0
      readiness: 5.0
    images:
      - registry.example/search:2.0
    replicas: 1
    spec:
      image search: registry.example/search:2.0
    rollout_after: 81.0
    line: 0
    offset: 0
  - at: 8.0
    component: postgresql
    kind: workload
    name: data/postgresql
    end: 32.0
    role: timed
    rule: given by the log
    owner: postgresql
    sort: StatefulSet
    serving: 19.0
    spells:
      - {phase: creation, start: 8.0, end: 8.0}
      - {phase: volume, start: 8.0, end: 8.0}
      - {phase: start-up, start: 8.0, end: 9.0}
      - {phase: pull-queue, start: 9.0, end: 10.0}
      - {phase: image-pull, start: 10.0, end: 10.0}
      - {phase: readiness, start: 10.0, end: 19.0}
      - {phase: creation, start: 19.0, end: 22.0}
      - {phase: volume, start: 22.0, end: 22.0}
      - {phase: start-up, start: 22.0, end: 23.0}
      - {phase: image-pull, start: 23.0, end: 23.0}
      - {phase: readiness, start: 23.0, end: 32.0}
    phases:
      volume: 0.0
      pull-queue: 1.0
      image-pull: 0.0
      start-up: 1.0
      readiness: 9.0
    images:
      - registry.example/postgresql:2.0
    replicas: 2
    spec:
      image postgresql: registry.example/postgresql:2.0
    rollout_after: 90.0
    line: 0
    offset: 0
  - at: 8.0
    component: ledger
    kind: workload
    name: shop/ledger-migrate
    end: 16.0
    role: timed
    rule: given by the log
    owner: ledger
    transient: true
    spells:
      - {phase: creation, start: 8.0, end: 8.0}
      - {phase: start-up, start: 8.0, end: 9.0}
      - {phase: image-pull, start: 9.0, end: 9.0}
      - {phase: start-up, start: 9.0, end: 11.0}
      - {phase: image-pull, start: 11.0, end: 11.0}
      - {phase: hook, start: 11.0, end: 16.0}
    phases:
      image-pull: 0.0
      start-up: 3.0
      hook: 5.0
    line: 0
    offset: 0
evidence:
  - {at: 0.0, until: 6.0, kind: event, message: "Unhealthy: Readiness probe failed: Get http://*/: dial tcp *: connect: connection refused", count: 8, about: data/postgresql, line: 0, offset: 0}
  - {at: 7.0, until: 11.0, kind: event, message: "Unhealthy: Startup probe failed: Get http://*/: dial tcp *: connect: connection refused", count: 3, about: catalog/indexer, line: 0, offset: 0}
  - {at: 9.0, until: 11.0, kind: event, message: "Unhealthy: Readiness probe failed: Get http://*/: dial tcp *: connect: connection refused", count: 3, about: catalog/search, line: 0, offset: 0}
  - {at: 11.0, until: 17.0, kind: event, message: "Unhealthy: Readiness probe failed: Get http://*/: dial tcp *: connect: connection refused", count: 5, about: data/postgresql, line: 0, offset: 0}
  - {at: 23.0, until: 30.0, kind: event, message: "Unhealthy: Readiness probe failed: Get http://*/: dial tcp *: connect: connection refused", count: 5, about: data/postgresql, line: 0, offset: 0}
warnings: []
