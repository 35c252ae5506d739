# `.openshift_install.log`. The lines after the last of these hold a password, and none is read.
name: openshift-install
recognise: ['msg="OpenShift Installer ', "Creating infrastructure resources...", " for the Kubernetes API at ", " for bootstrapping to complete"]
patterns:
  - {match: 'Creating infrastructure resources', name: infrastructure, marks: step}
  - {match: 'Waiting up to .* for the Kubernetes API', name: api, marks: step}
  - {match: 'Waiting up to .* for bootstrapping to complete', name: bootstrap, marks: step}
  - {match: 'Destroying the bootstrap resources', name: bootstrap-destroy, marks: step}
  - {match: 'Waiting up to .* for the cluster at .* to initialize', name: cluster-operators, marks: step}
  - {match: 'Waiting up to .* to ensure each cluster operator has finished', name: cluster-stable, marks: step}
  - {match: 'It is now safe to remove the bootstrap resources', marks: end}
  - {match: 'level=fatal msg="?([^"]+)', marks: failure, message: $1}
  - match: 'level=error msg="?((?:Bootstrap failed to complete|failed to initialize the cluster|failed to fetch Cluster|These cluster operators were not stable)[^"]*)'
    marks: failure
    message: $1
  # `wait-for` takes up a run that has timed out.
  - {match: 'Install complete!', marks: finish, mends: true}
  - {match: 'level=error msg="?([^"]+)', marks: quote, message: $1}
