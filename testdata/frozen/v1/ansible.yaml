schema: bootdiff/timeline/v1
label: failed.log
kubernetes: null
source: ansible
kinds:
  - play
  - role
  - task
end: 30.044
components:
  - {name: Deploy, start: 0.02, end: 0.207, duration: 0.187}
  - {name: upload-helm-chart, start: 0.058, end: 3.455, duration: 3.397}
  - {name: cilium, start: 0.979, end: 5.872, duration: 4.893}
  - {name: cert-manager, start: 6.548, end: 12.49, duration: 5.942}
  - {name: percona, start: 13.133, end: 22.017, duration: 8.884}
  - {name: memcached, start: 22.635, end: 26.542, duration: 3.907}
  - {name: keystone, start: 27.23, end: 30.044, duration: 2.814}
milestones:
  - {at: 0.02, kind: play, name: Deploy, component: Deploy, role: timed, rule: given by the log, took: 0.187, calls: 5, line: 2, offset: 136}
  - {at: 0.02, kind: task, name: "Deploy : Prepare chart", component: Deploy, role: info, rule: given by the log, owner: Deploy, took: 0.187, line: 2, offset: 136}
  - {at: 0.058, kind: role, name: upload_helm_chart, component: upload-helm-chart, role: timed, rule: given by the log, took: 3.397, calls: 5, line: 5, offset: 502}
  - {at: 0.058, kind: task, name: "upload_helm_chart : Upload chart", component: upload-helm-chart, role: info, rule: given by the log, owner: upload_helm_chart, took: 3.397, line: 5, offset: 502}
  - {at: 0.979, kind: role, name: cilium, component: cilium, role: timed, rule: "catalogue: cilium", took: 4.893, line: 8, offset: 847}
  - {at: 0.979, kind: task, name: "cilium : Deploy Helm chart", component: cilium, role: info, rule: "catalogue: cilium", owner: cilium, took: 2.425, line: 8, offset: 847}
  - {at: 3.427, kind: task, name: "cilium : Wait until ready", component: cilium, role: info, rule: "catalogue: cilium", owner: cilium, took: 2.445, line: 14, offset: 1538}
  - {at: 6.548, kind: role, name: cert_manager, component: cert-manager, role: timed, rule: "catalogue: cert-manager", took: 5.942, line: 23, offset: 2594}
  - {at: 6.548, kind: task, name: "cert_manager : Deploy Helm chart", component: cert-manager, role: info, rule: "catalogue: cert-manager", owner: cert_manager, took: 2.458, line: 23, offset: 2594}
  - {at: 9.031, kind: task, name: "cert_manager : Wait until ready", component: cert-manager, role: info, rule: "catalogue: cert-manager", owner: cert_manager, took: 3.459, line: 29, offset: 3285}
  - {at: 13.133, kind: role, name: percona_xtradb_cluster, component: percona, role: timed, rule: "catalogue: percona_*", took: 8.884, line: 38, offset: 4341}
  - {at: 13.133, kind: task, name: "percona_xtradb_cluster : Deploy Helm chart", component: percona, role: info, rule: "catalogue: percona_*", owner: percona_xtradb_cluster, took: 2.425, line: 38, offset: 4341}
  - {at: 15.58, kind: task, name: "percona_xtradb_cluster : Wait until ready", component: percona, role: info, rule: "catalogue: percona_*", owner: percona_xtradb_cluster, took: 6.437, line: 44, offset: 5032}
  - {at: 22.635, kind: role, name: memcached, component: memcached, role: timed, rule: "catalogue: memcached", took: 3.907, line: 53, offset: 6088}
  - {at: 22.635, kind: task, name: "memcached : Deploy Helm chart", component: memcached, role: info, rule: "catalogue: memcached", owner: memcached, took: 2.455, line: 53, offset: 6088}
  - {at: 25.116, kind: task, name: "memcached : Wait until ready", component: memcached, role: info, rule: "catalogue: memcached", owner: memcached, took: 1.426, line: 59, offset: 6779}
  - {at: 27.23, kind: role, name: keystone, component: keystone, role: timed, rule: "catalogue: keystone", took: 2.814, line: 68, offset: 7835}
  - {at: 27.23, kind: task, name: "keystone : Deploy Helm chart", component: keystone, role: info, rule: "catalogue: keystone", owner: keystone, took: 2.377, line: 68, offset: 7835}
  - {at: 29.628, kind: task, name: "keystone : Wait until ready", component: keystone, role: info, rule: "catalogue: keystone", owner: keystone, took: 0.416, failed: true, line: 74, offset: 8526}
evidence: []
warnings: []
