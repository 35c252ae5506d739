# The kustomize and helm controllers, as `flux logs` prints them and as JSON.
# An object begins once its dependencies are ready, and is timed until it first is ready itself.
name: flux
recognise: [" Kustomization/", " HelmRelease/", '"controllerKind":"Kustomization"', '"controllerKind":"HelmRelease"']
first-only: true
poll: 30
patterns:
  - match: '(?<kind>Kustomization|HelmRelease)/(?<name>\S+)\.(?<namespace>[^.\s]+) - (?:All dependencies are ready|server-side apply|running .(?:install|upgrade). action)'
    name: &text $kind/$namespace/$name
    component: $name
  - match: '(?<kind>Kustomization|HelmRelease)/(?<name>\S+)\.(?<namespace>[^.\s]+) - (?:Reconciliation finished in (?<took>[^,]+)|release in-sync)'
    name: *text
    component: $name
    marks: end
    took: $took
  - match: '(?<kind>Kustomization|HelmRelease)/(?<name>\S+)\.(?<namespace>[^.\s]+) - (?<why>Reconciliation failed after (?<took>[^,]+).*|release is in a failed state|Reconciler error.*)'
    name: *text
    component: $name
    marks: failure
    took: $took
    message: $why

  - field: msg
    match: '^(?:All dependencies are ready|server-side apply|running .(?:install|upgrade). action)'
    name: &json ${.controllerKind}/${.namespace}/${.name}
    component: ${.name}
  - field: msg
    match: '^(?:Reconciliation finished in (?<took>[^,]+)|release in-sync)'
    name: *json
    component: ${.name}
    marks: end
    took: $took
  - field: msg
    match: '^(?:Reconciliation failed after (?<took>[^,]+)|release is in a failed state|Reconciler error.*)'
    name: *json
    component: ${.name}
    marks: failure
    took: $took
    message: $0 ${.error}
