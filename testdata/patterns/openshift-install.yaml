# bootdiff.yaml, for .openshift_install.log
patterns:
  - {match: 'Creating infrastructure resources', component: infrastructure}
  - {match: 'Waiting up to .* for the Kubernetes API', name: wait for the API, component: api}
  - {match: 'Waiting up to .* for bootstrapping', name: wait for bootstrap, component: bootstrap}
  - {match: 'Destroying the bootstrap resources', component: teardown}
  - {match: 'Waiting up to .* to initialize', name: wait for operators, component: operators}
  - {match: 'Install complete!', component: done}
