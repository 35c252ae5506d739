schema: bootdiff/timeline/v1
label: logs
kubernetes: v1.34.3
source: kube-apiserver
kinds:
  - control-plane
  - service
  - api-group
  - first-use
files:
  - kube-apiserver.log
end: 41.508012
components:
  - {name: kubernetes, start: 4.242317, end: 6.522681, duration: 2.280364}
  - {name: cilium, start: 6.522681, end: 9.300243, duration: 2.777562}
  - {name: cert-manager, start: 9.300243, end: 17.252778, duration: 7.952535}
  - {name: percona, start: 17.252778, end: 27.433268, duration: 10.18049}
  - {name: keystone, start: 27.433268, end: 29.444951, duration: 2.011683}
  - {name: billing, start: 29.444951, end: 32.423641, duration: 2.97869, guessed: true}
  - {name: metrics-server, start: 32.423641, end: 34.427352, duration: 2.003711}
  - {name: edge, start: 34.427352, end: null, duration: null, guessed: true}
milestones:
  - {at: 0.0, kind: control-plane, name: started, component: kubernetes, role: info, rule: given by the log, file: kube-apiserver.log, line: 1, offset: 0}
  - {at: 0.413367, kind: api-group, name: apiextensions.k8s.io, component: kubernetes, role: info, rule: "catalogue: {admissionregistration,apiextensions,apiregistration,authentication,authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 15, offset: 3651}
  - {at: 0.554914, kind: api-group, name: core, component: kubernetes, role: info, rule: "catalogue: core", file: kube-apiserver.log, line: 35, offset: 10460}
  - {at: 0.800053, kind: api-group, name: authentication.k8s.io, component: kubernetes, role: info, rule: "catalogue: {admissionregistration,apiextensions,apiregistration,authentication,authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 73, offset: 24841}
  - {at: 0.801167, kind: api-group, name: authorization.k8s.io, component: kubernetes, role: info, rule: "catalogue: {admissionregistration,apiextensions,apiregistration,authentication,authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 76, offset: 25206}
  - {at: 0.809337, kind: api-group, name: autoscaling, component: kubernetes, role: info, rule: "catalogue: autoscaling", file: kube-apiserver.log, line: 78, offset: 25441}
  - {at: 0.814314, kind: api-group, name: batch, component: kubernetes, role: info, rule: "catalogue: batch", file: kube-apiserver.log, line: 82, offset: 25875}
  - {at: 0.815682, kind: api-group, name: certificates.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 84, offset: 26080}
  - {at: 0.816552, kind: api-group, name: coordination.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 87, offset: 26439}
  - {at: 0.817433, kind: api-group, name: discovery.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 90, offset: 26798}
  - {at: 0.821581, kind: api-group, name: networking.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 92, offset: 27025}
  - {at: 0.822339, kind: api-group, name: node.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 94, offset: 27254}
  - {at: 0.823808, kind: api-group, name: policy, component: kubernetes, role: info, rule: "catalogue: policy", file: kube-apiserver.log, line: 97, offset: 27589}
  - {at: 0.825564, kind: api-group, name: rbac.authorization.k8s.io, component: kubernetes, role: info, rule: "catalogue: {scheduling,settings,storage,storagemigration,rbac.authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 99, offset: 27796}
  - {at: 0.826114, kind: api-group, name: scheduling.k8s.io, component: kubernetes, role: info, rule: "catalogue: {scheduling,settings,storage,storagemigration,rbac.authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 102, offset: 28173}
  - {at: 0.845346, kind: api-group, name: storage.k8s.io, component: kubernetes, role: info, rule: "catalogue: {scheduling,settings,storage,storagemigration,rbac.authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 105, offset: 28526}
  - {at: 0.849843, kind: api-group, name: flowcontrol.apiserver.k8s.io, component: kubernetes, role: info, rule: "catalogue: *.apiserver.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 108, offset: 28870}
  - {at: 0.87095, kind: api-group, name: apps, component: kubernetes, role: info, rule: "catalogue: apps", file: kube-apiserver.log, line: 112, offset: 29389}
  - {at: 0.880291, kind: api-group, name: admissionregistration.k8s.io, component: kubernetes, role: info, rule: "catalogue: {admissionregistration,apiextensions,apiregistration,authentication,authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 115, offset: 29702}
  - {at: 0.88126, kind: api-group, name: events.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 118, offset: 30088}
  - {at: 0.885871, kind: api-group, name: resource.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 121, offset: 30430}
  - {at: 0.898081, kind: api-group, name: apiregistration.k8s.io, component: kubernetes, role: info, rule: "catalogue: {admissionregistration,apiextensions,apiregistration,authentication,authorization}.k8s.io", owner: kubernetes, file: kube-apiserver.log, line: 125, offset: 31175}
  - {at: 2.021515, kind: control-plane, name: serving, component: kubernetes, role: info, rule: given by the log, file: kube-apiserver.log, line: 130, offset: 31868}
  - {at: 2.334505, kind: first-use, name: namespaces, component: kubernetes, role: info, rule: "catalogue: core", file: kube-apiserver.log, line: 186, offset: 38178}
  - {at: 2.484092, kind: first-use, name: leases.coordination.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", file: kube-apiserver.log, line: 193, offset: 38962}
  - {at: 4.041639, kind: first-use, name: roles.rbac.authorization.k8s.io, component: kubernetes, role: info, rule: "catalogue: {scheduling,settings,storage,storagemigration,rbac.authorization}.k8s.io", file: kube-apiserver.log, line: 197, offset: 39448}
  - {at: 4.105611, kind: first-use, name: rolebindings.rbac.authorization.k8s.io, component: kubernetes, role: info, rule: "catalogue: {scheduling,settings,storage,storagemigration,rbac.authorization}.k8s.io", file: kube-apiserver.log, line: 198, offset: 39566}
  - {at: 4.242317, kind: service, name: default/kubernetes, component: kubernetes, role: timed, rule: "catalogue: default/kubernetes", file: kube-apiserver.log, line: 199, offset: 39691}
  - {at: 4.252422, kind: first-use, name: endpoints, component: kubernetes, role: info, rule: "catalogue: core", file: kube-apiserver.log, line: 201, offset: 39931}
  - {at: 4.259039, kind: first-use, name: endpointslices.discovery.k8s.io, component: kubernetes, role: info, rule: "catalogue: {certificates,coordination,discovery,events,networking,node,resource}.k8s.io", file: kube-apiserver.log, line: 202, offset: 40027}
  - {at: 6.25199, kind: api-group, name: cilium.io, component: cilium, role: presence, rule: "catalogue: cilium.io", file: kube-apiserver.log, line: 203, offset: 40145}
  - {at: 6.357319, kind: first-use, name: serviceaccounts, component: kubernetes, role: info, rule: "catalogue: core", file: kube-apiserver.log, line: 205, offset: 40341}
  - {at: 6.43252, kind: first-use, name: daemonsets.apps, component: kubernetes, role: info, rule: "catalogue: apps", file: kube-apiserver.log, line: 207, offset: 40547}
  - {at: 6.488259, kind: first-use, name: deployments.apps, component: kubernetes, role: info, rule: "catalogue: apps", file: kube-apiserver.log, line: 208, offset: 40649}
  - {at: 6.522681, kind: service, name: kube-system/hubble-peer, component: cilium, role: timed, rule: "catalogue: hubble-*", file: kube-apiserver.log, line: 209, offset: 40752}
  - {at: 8.834271, kind: first-use, name: ciliumendpoints.cilium.io, component: cilium, role: info, rule: "catalogue: cilium.io", file: kube-apiserver.log, line: 212, offset: 41622}
  - {at: 9.300243, kind: api-group, name: cert-manager.io, component: cert-manager, role: timed, rule: "catalogue: {,*.}cert-manager.io", file: kube-apiserver.log, line: 213, offset: 41734}
  - {at: 9.333305, kind: api-group, name: acme.cert-manager.io, component: cert-manager, role: timed, rule: "catalogue: {,*.}cert-manager.io", file: kube-apiserver.log, line: 215, offset: 41942}
  - {at: 9.349091, kind: service, name: cert-manager/cert-manager, component: cert-manager, role: timed, rule: "catalogue: cert-manager/*", file: kube-apiserver.log, line: 216, offset: 42051}
  - {at: 12.248495, kind: service, name: cert-manager/cert-manager-webhook, component: cert-manager, role: timed, rule: "catalogue: cert-manager/*", file: kube-apiserver.log, line: 221, offset: 43515}
  - {at: 15.248388, kind: first-use, name: issuers.cert-manager.io, component: cert-manager, role: info, rule: "catalogue: {,*.}cert-manager.io", file: kube-apiserver.log, line: 225, offset: 44623}
  - {at: 15.290606, kind: first-use, name: certificates.cert-manager.io, component: cert-manager, role: info, rule: "catalogue: {,*.}cert-manager.io", file: kube-apiserver.log, line: 226, offset: 44733}
  - {at: 17.252778, kind: api-group, name: pxc.percona.com, component: percona, role: timed, rule: "catalogue: *.percona.com", file: kube-apiserver.log, line: 227, offset: 44848}
  - {at: 19.485156, kind: first-use, name: perconaxtradbclusters.pxc.percona.com, component: percona, role: info, rule: "catalogue: *.percona.com", file: kube-apiserver.log, line: 229, offset: 45350}
  - {at: 19.516291, kind: service, name: openstack/percona-xtradb-haproxy, component: percona, role: timed, rule: "catalogue: percona{,-*}", file: kube-apiserver.log, line: 230, offset: 45474}
  - {at: 19.526206, kind: first-use, name: statefulsets.apps, component: kubernetes, role: info, rule: "catalogue: apps", file: kube-apiserver.log, line: 231, offset: 45620}
  - {at: 27.433268, kind: service, name: openstack/rabbitmq-keystone, component: keystone, role: timed, rule: "catalogue: {openstack,keystone}/keystone{,-*}", file: kube-apiserver.log, line: 430, offset: 86673}
  - {at: 27.969119, kind: service, name: openstack/keystone-api, component: keystone, role: timed, rule: "catalogue: {openstack,keystone}/keystone{,-*}", file: kube-apiserver.log, line: 431, offset: 86813}
  - {at: 28.0135, kind: first-use, name: jobs.batch, component: kubernetes, role: info, rule: "catalogue: batch", file: kube-apiserver.log, line: 433, offset: 87053}
  - {at: 29.444951, kind: api-group, name: billing.acme.example, component: billing, role: timed, rule: guessed from the API group, file: kube-apiserver.log, line: 435, offset: 87247}
  - {at: 29.446798, kind: service, name: billing/billing-api, component: billing, role: timed, rule: guessed from the namespace, file: kube-apiserver.log, line: 436, offset: 87362}
  - {at: 31.670013, kind: first-use, name: invoices.billing.acme.example, component: billing, role: info, rule: guessed from the API group, file: kube-apiserver.log, line: 437, offset: 87496}
  - {at: 32.423641, kind: service, name: kube-system/metrics-server, component: metrics-server, role: timed, rule: "catalogue: {,rke2-}metrics-server*", file: kube-apiserver.log, line: 438, offset: 87612}
  - {at: 32.438127, kind: api-group, name: metrics.k8s.io, component: metrics-server, role: timed, rule: "catalogue: metrics.k8s.io", file: kube-apiserver.log, line: 439, offset: 87751}
  - {at: 34.427352, kind: service, name: edge/nodeport, component: edge, role: timed, rule: guessed from the namespace, file: kube-apiserver.log, line: 454, offset: 89397}
  - {at: 34.441613, kind: service, name: edge/dual-stack, component: edge, role: timed, rule: guessed from the namespace, file: kube-apiserver.log, line: 455, offset: 89525}
  - {at: 34.45319, kind: service, name: edge/ipv6-only, component: edge, role: timed, rule: guessed from the namespace, file: kube-apiserver.log, line: 456, offset: 89678}
  - {at: 36.423159, kind: service, name: edge/recreated, component: edge, role: timed, rule: guessed from the namespace, file: kube-apiserver.log, line: 457, offset: 89809}
evidence:
  - {at: 2.266888, until: 2.266888, kind: error, message: "Failed to ensure lease exists, will retry err=namespaces kube-system not found interval=*", count: 1, file: kube-apiserver.log, line: 182, offset: 37411}
  - {at: 2.295888, until: 2.295888, kind: error, message: "while syncing ConfigMap kube-system/kube-apiserver-legacy-service-account-token-tracking, err: namespaces kube-system not found", count: 1, file: kube-apiserver.log, line: 185, offset: 37945}
  - {at: 11.59176, until: 11.59176, kind: webhook, message: "webhook mutate.webhook.cert-manager.io failed open: service not found", count: 1, file: kube-apiserver.log, line: 218, offset: 42589}
  - {at: 11.59263, until: 11.59263, kind: webhook, message: "webhook webhook.cert-manager.io failed closed: service not found", count: 1, file: kube-apiserver.log, line: 220, offset: 43208}
  - {at: 12.462884, until: 12.462884, kind: webhook, message: "webhook mutate.webhook.cert-manager.io failed open: connection refused", count: 1, file: kube-apiserver.log, line: 222, offset: 43660}
  - {at: 12.464699, until: 12.464699, kind: webhook, message: "webhook webhook.cert-manager.io failed closed: connection refused", count: 1, file: kube-apiserver.log, line: 224, offset: 44303}
  - {at: 22.476569, until: 22.476569, kind: restart, message: kube-apiserver restarted, count: 1, file: kube-apiserver.log, line: 232, offset: 45724}
  - {at: 25.125093, until: 25.125093, kind: error, message: "Error removing old endpoints from kubernetes service: no API server IP addresses were listed in storage, refusing to erase all endpoints for the kubernetes Serv…", count: 1, file: kube-apiserver.log, line: 427, offset: 86243}
  - {at: 32.444316, until: 33.438822, kind: aggregated-api, message: aggregated API v1beta1.metrics.k8s.io is unavailable, count: 3, file: kube-apiserver.log, line: 441, offset: 87946}
warnings:
  - code: restarted
    message: the API server restarted after 22.5s (kube-apiserver.log, line 232)
