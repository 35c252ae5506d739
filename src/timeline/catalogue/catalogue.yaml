# Which component each milestone belongs to. `components` in bootdiff.yaml has the same format.
# The first rule that matches wins, so the particular stands before the general.
# A Service pattern without a slash matches in any namespace.

# The nodes and the cluster's DNS wait for these, so that time is not the control plane's.
networks: [antrea, calico, cilium, flannel, kube-ovn]

components:

  # The control plane
  - name: kubernetes
    services:
      [default/kubernetes, kube-system/kube-dns, "kube-system/{coredns,kube-proxy}",
       "kube-system/rke2-coredns*"]
  - name: kubernetes
    role: info
    api-groups:
      [core, apps, autoscaling, batch, extensions, policy,
       "{admissionregistration,apiextensions,apiregistration,authentication,authorization}.k8s.io",
       "{certificates,coordination,discovery,events,networking,node,resource}.k8s.io",
       "{scheduling,settings,storage,storagemigration,rbac.authorization}.k8s.io",
       "*.apiserver.k8s.io"]

  # Short-lived: whether a run has these is luck
  - name: cert-manager
    role: info
    services: ["cm-acme-http-solver-*"]
  - name: cilium
    role: info
    services: ["cilium-test*/*"]
  - name: sonobuoy
    role: info
    services: ["sonobuoy/*"]

  # Made by an operator, whenever it gets to it
  - name: cilium
    role: presence
    api-groups: [cilium.io]
    until: ciliumendpoints.cilium.io
  - name: percona
    role: presence
    services: [percona-xtradb-cluster-operator]
  - name: rook-ceph
    role: presence
    services:
      ["rook-ceph-{rgw,mon,mgr,osd,mds,exporter,crashcollector,detect,csi}{,-*}", "rook-ceph/csi-*"]
  - name: kube-prometheus-stack
    role: presence
    services:
      ["{prometheus,alertmanager}-operated", "{prometheus,alertmanager}-kube-prometheus-stack-*",
       "kube-system/*-prometheus*-kubelet"]
  - name: calico
    role: presence
    services: ["calico-system/*", "calico-apiserver/*"]
    api-groups: [projectcalico.org]
  - name: k3s
    role: presence
    services: ["kube-system/svclb-*"]
    api-groups: ["{helm,k3s}.cattle.io"]

  # Networking
  - name: cilium
    services: ["cilium*/*", "cilium{,-*}", "hubble-*"]
    api-groups: ["*.cilium.io"]
  - name: calico
    services: ["calico{,-*}", "tigera-*/*"]
    api-groups: ["*.projectcalico.org", "*.tigera.io"]
  - name: flannel
    services: ["kube-flannel/*", "kube-flannel*", "flannel{,-*}"]
  - name: antrea
    services: ["antrea{,-*}"]
    api-groups: ["*.antrea.io"]
  - name: kube-ovn
    services: ["kube-ovn-*"]
    api-groups: [kubeovn.io]
  - name: multus
    services: ["*multus*"]
    api-groups: [k8s.cni.cncf.io]
  - name: metallb
    services: ["metallb*/*", "metallb{,-*}"]
    api-groups: [metallb.io, frrk8s.metallb.io]
  - name: kube-vip
    services: ["kube-vip{,-*}"]
  - name: envoy-gateway
    services: ["envoy-gateway*/*", "envoy-gateway{,-*}"]
    api-groups: [gateway.envoyproxy.io, "gateway.networking.{k8s,x-k8s}.io"]
  - name: ingress-nginx
    services: ["ingress-nginx/*", "*ingress-nginx*"]
  - name: traefik
    services: ["traefik*/*", "traefik{,-*}"]
    api-groups: ["{,*.}traefik.io", traefik.containo.us]
  - name: contour
    services: ["projectcontour/*"]
    api-groups: [projectcontour.io]
  - name: kong
    services: ["kong/*", "kong-system/*"]
    api-groups: ["*.konghq.com"]
  - name: istio
    services: ["istio-*/*", "istiod*", "istio-*"]
    api-groups: ["*.istio.io"]
  - name: linkerd
    services: ["linkerd{,-*}/*", "linkerd-*"]
    api-groups: ["{,*.}linkerd.io"]
  - name: external-dns
    services: ["external-dns{,-*}"]
    api-groups: [externaldns.k8s.io]
  - name: coredns
    services: ["neutron-coredns*", "coredns{,-*}"]

  # Certificates, secrets and policy
  - name: trust-manager
    services: ["trust-manager{,-*}"]
    api-groups: [trust.cert-manager.io]
  - name: cert-manager
    services: ["cert-manager/*", "cert-manager{,-*}"]
    api-groups: ["{,*.}cert-manager.io", certmanager.k8s.io]
  - name: secretgen-controller
    services: ["secretgen-controller/*", secretgen-controller]
    api-groups: ["secretgen.{carvel.dev,k14s.io}"]
  - name: external-secrets
    services: ["external-secrets*/*", "external-secrets{,-*}"]
    api-groups: ["{,*.}external-secrets.io"]
  - name: sealed-secrets
    services: ["sealed-secrets{,-*}"]
    api-groups: [bitnami.com]
  - name: vault
    services: ["vault/*", "vault{,-*}"]
    api-groups: [secrets.hashicorp.com]
  - name: secrets-store-csi-driver
    services: ["*secrets-store-csi*"]
    api-groups: [secrets-store.csi.x-k8s.io]
  - name: kyverno
    services: ["kyverno/*", "kyverno{,-*}"]
    api-groups: ["{,*.}kyverno.io", wgpolicyk8s.io]
  - name: gatekeeper
    services: ["gatekeeper-system/*", "gatekeeper{,-*}"]
    api-groups: ["*.gatekeeper.sh"]
  - name: falco
    services: ["falco/*", "falco*"]
  - name: trivy-operator
    services: ["trivy*/*"]
    api-groups: [aquasecurity.github.io]
  - name: keycloak
    services: ["keycloak/*", "keycloak{,-*}"]
    api-groups: ["{,*.}keycloak.org"]
  - name: dex
    services: ["dex/*", "dex{,-*}"]
    api-groups: [dex.coreos.com]

  # Delivery
  - name: argo-rollouts
    services: ["argo-rollouts/*", "argo-rollouts{,-*}"]
  - name: argo-workflows
    services: ["argo/*", "argo-workflows{,-*}"]
  - name: argo-cd
    services: ["{argocd,argo-cd}/*", "{argocd,argo-cd}{,-*}"]
    api-groups: [argoproj.io]
    ansible-roles: [argocd]
  - name: flux
    services: ["flux-system/*"]
    api-groups: ["*.fluxcd.io", fluxcd.controlplane.io]
    ansible-roles: [fluxcd]
  - name: tekton
    services: ["tekton-*/*"]
    api-groups: ["{,*.}tekton.dev"]
  - name: crossplane
    services: ["crossplane-system/*"]
    api-groups: ["*.crossplane.io"]
  - name: knative
    services: ["knative-*/*"]
    api-groups: ["*.knative.dev"]
  - name: operator-lifecycle-manager
    services: ["olm/*"]
    api-groups: ["{,*.}operators.coreos.com"]
  - name: harbor
    services: ["harbor/*", "harbor{,-*}"]
  - name: rancher
    services: ["cattle-*/*"]
    api-groups: ["*.cattle.io"]

  # Storage and data
  - name: rook-ceph
    services: ["rook-ceph/*", "rook-ceph{,-*}"]
    api-groups: ["*.rook.io", objectbucket.io, csi.ceph.io]
    ansible-roles: [rook_ceph_cluster]
  - name: ceph-csi
    services: ["ceph-csi*/*", "ceph-csi-*"]
    ansible-roles: ["ceph_csi_*"]
  - name: longhorn
    services: ["longhorn*/*", "longhorn{,-*}"]
    api-groups: [longhorn.io]
  - name: openebs
    services: ["openebs/*", "openebs{,-*}"]
    api-groups: ["{,*.}openebs.io"]
  - name: local-path-provisioner
    services: ["local-path-storage/*", local-path-provisioner]
  - name: snapshot-controller
    services: ["snapshot-{controller,validation-*}"]
    api-groups: ["{snapshot,groupsnapshot}.storage.k8s.io"]
  - name: velero
    services: ["velero/*", "velero{,-*}"]
    api-groups: [velero.io]
  - name: minio
    services: ["minio*/*", "minio{,-*}"]
    api-groups: ["*.min.io"]
  - name: percona
    services: ["percona{,-*}", "pxc-operator*"]
    api-groups: ["*.percona.com"]
    ansible-roles: ["percona_*"]
  - name: mariadb
    services: ["mariadb{,-*}"]
    api-groups: [k8s.mariadb.com]
  - name: cloudnative-pg
    services: ["cnpg-system/*"]
    api-groups: [postgresql.cnpg.io]
  - name: rabbitmq-operator
    services: ["rabbitmq-system/*", "rabbitmq-{cluster,messaging-topology}-operator*"]
    api-groups: [rabbitmq.com]
    ansible-roles: [rabbitmq_cluster_operator]
  - name: rabbitmq
    services:
      [openstack/rabbitmq, "openstack/rabbitmq-{dsv,mgr,rabbitmq,exporter,headless,metrics}{,-*}"]
  - name: strimzi
    services: ["strimzi-*"]
    api-groups: ["*.strimzi.io"]
  - name: valkey
    services: ["{openstack,valkey}/valkey{,-*}"]
  - name: redis
    services: ["{openstack,redis}/redis{,-*}"]
  - name: memcached
    services: ["{openstack,memcached}/memcached{,-*}"]

  # Observability
  - name: metrics-server
    services: ["{,rke2-}metrics-server*"]
    api-groups: [metrics.k8s.io]
  - name: smartctl-exporter
    services: ["*smartctl-exporter*"]
  - name: prometheus-pushgateway
    services: ["*pushgateway*"]
  - name: prometheus-adapter
    services: ["prometheus-adapter{,-*}"]
    api-groups: [custom.metrics.k8s.io]
  - name: kube-prometheus-stack
    services: ["*kube-prometheus-*", "*-kube-prom-*", "prometheus-operator*"]
    api-groups: [monitoring.coreos.com]
  - name: loki
    services: ["loki{,-*}"]
  - name: tempo
    services: ["tempo{,-*}"]
  - name: goldpinger
    services: ["goldpinger{,-*}"]
  - name: vector
    services: ["vector{,-*}"]
  - name: fluent-bit
    services: ["fluent-bit{,-*}"]
  - name: thanos
    services: ["thanos{,-*}"]
  - name: grafana
    services: ["{monitoring,grafana}/grafana{,-*}"]
    api-groups: [grafana.integreatly.org]
  - name: jaeger
    services: ["jaeger{,-*}"]
    api-groups: [jaegertracing.io]
  - name: opentelemetry
    services: ["opentelemetry-*"]
    api-groups: [opentelemetry.io]
  - name: eck
    services: ["elastic-system/*"]
    api-groups: ["*.k8s.elastic.co"]
  - name: kubernetes-dashboard
    services: ["kubernetes-dashboard/*", "kubernetes-dashboard*", dashboard-metrics-scraper]

  # Nodes and machines
  - name: node-feature-discovery
    services: ["node-feature-discovery/*", "*node-feature-discovery*"]
    api-groups: [nfd.k8s-sigs.io]
  - name: gpu-operator
    services: ["gpu-operator/*"]
    api-groups: [nvidia.com]
  - name: keda
    services: ["keda/*", "keda-*"]
    api-groups: ["{,*.}keda.sh", external.metrics.k8s.io]
  - name: vertical-pod-autoscaler
    services: ["vpa-*"]
    api-groups: [autoscaling.k8s.io]
  - name: karpenter
    services: ["karpenter{,-*}"]
    api-groups: ["karpenter.*"]
  - name: cdi
    services: ["cdi/*", "cdi-*"]
    api-groups: ["{,*.}cdi.kubevirt.io"]
  - name: kubevirt
    services: ["kubevirt/*", "virt-{api,controller,handler,operator,exportproxy}", "kubevirt-*"]
    api-groups: ["{,*.}kubevirt.io"]
  - name: cluster-api
    services: ["{capi,capi-*,capo,capa,capz,capv,capd,capm3}-system/*"]
    api-groups: ["{,*.}cluster.x-k8s.io"]
  - name: metal3
    services: ["baremetal-operator*/*"]
    api-groups: ["{,*.}metal3.io"]
  - name: openstack-resource-controller
    services: ["orc-system/*"]
    api-groups: ["*.k-orc.cloud"]

  # OpenStack
  - name: aodh
    services: ["{openstack,aodh}/aodh{,-*}"]
  - name: barbican
    services: ["{openstack,barbican}/barbican{,-*}"]
    ansible-roles: [os_barbican]
  - name: blazar
    services: ["{openstack,blazar}/blazar{,-*}"]
  - name: ceilometer
    services: ["{openstack,ceilometer}/ceilometer{,-*}"]
    ansible-roles: [os_ceilometer]
  - name: cinder
    services: ["{openstack,cinder}/cinder{,-*}"]
    ansible-roles: [os_cinder]
  - name: cloudkitty
    services: ["{openstack,cloudkitty}/cloudkitty{,-*}"]
  - name: cyborg
    services: ["{openstack,cyborg}/cyborg{,-*}"]
  - name: designate
    services: ["{openstack,designate}/designate{,-*}"]
    ansible-roles: [os_designate]
  - name: freezer
    services: ["{openstack,freezer}/freezer{,-*}"]
  - name: glance
    services: ["{openstack,glance}/glance{,-*}"]
    ansible-roles: [os_glance]
  - name: gnocchi
    services: ["{openstack,gnocchi}/gnocchi{,-*}"]
  - name: heat
    services: ["{openstack,heat}/heat{,-*}"]
    ansible-roles: [os_heat]
  - name: horizon
    services: ["{openstack,horizon}/horizon{,-*}"]
    ansible-roles: [os_horizon]
  - name: ironic
    services: ["{openstack,ironic}/ironic{,-*}"]
    ansible-roles: [os_ironic]
  - name: keystone
    services: ["{openstack,keystone}/keystone{,-*}"]
    ansible-roles: [os_keystone]
  - name: magnum
    services: ["{openstack,magnum}/magnum{,-*}"]
    ansible-roles: [os_magnum]
  - name: manila
    services: ["{openstack,manila}/manila{,-*}"]
    ansible-roles: [os_manila]
  - name: masakari
    services: ["{openstack,masakari}/masakari{,-*}"]
  - name: mistral
    services: ["{openstack,mistral}/mistral{,-*}"]
  - name: monasca
    services: ["{openstack,monasca}/monasca{,-*}"]
  - name: neutron
    services: ["{openstack,neutron}/neutron{,-*}"]
    ansible-roles: [os_neutron]
  - name: nova
    services: ["{openstack,nova}/nova{,-*}"]
    ansible-roles: [os_nova]
  - name: octavia
    services: ["{openstack,octavia}/octavia{,-*}"]
    ansible-roles: [os_octavia]
  - name: placement
    services: ["{openstack,placement}/placement{,-*}"]
    ansible-roles: [os_placement]
  - name: sahara
    services: ["{openstack,sahara}/sahara{,-*}"]
  - name: senlin
    services: ["{openstack,senlin}/senlin{,-*}"]
  - name: skyline
    services: ["{openstack,skyline}/skyline{,-*}"]
  - name: staffeln
    services: ["{openstack,staffeln}/staffeln{,-*}"]
  - name: swift
    services: ["{openstack,swift}/swift{,-*}"]
  - name: tacker
    services: ["{openstack,tacker}/tacker{,-*}"]
  - name: tempest
    services: ["{openstack,tempest}/tempest{,-*}"]
  - name: trove
    services: ["{openstack,trove}/trove{,-*}"]
  - name: vitrage
    services: ["{openstack,vitrage}/vitrage{,-*}"]
  - name: watcher
    services: ["{openstack,watcher}/watcher{,-*}"]
  - name: zaqar
    services: ["{openstack,zaqar}/zaqar{,-*}"]
  - name: zun
    services: ["{openstack,zun}/zun{,-*}"]
  - name: openvswitch
    services: ["openvswitch{,-*}"]
  - name: ovn
    services: ["ovn{,-*}"]
  - name: libvirt
    services: ["libvirt{,-*}"]
  - name: openstack-exporter
    services: ["openstack{,-database}-exporter*"]
