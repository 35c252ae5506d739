# `kubectl apply`, `rollout status` and `wait`, behind any timestamps.
# A workload lasts from its apply until a wait for it ends.
name: kubectl
recognise:
  [deployment.apps/, statefulset.apps/, daemonset.apps/, job.batch/, rollout to finish, " condition met",
   "timed out waiting for the condition on "]
patterns:
  - match: '^(deployment|statefulset|daemonset|job)\.\w+/(\S+) (?:created|configured|unchanged|serverside-applied|restarted|image updated)$'
    name: $1/$2
    component: $2
    marks: may-end
  - match: '^(deployment|statefulset|daemonset|job)\.\w+/(\S+) condition met$'
    name: $1/$2
    component: $2
    marks: end
    mends: true
    after-silence: true
  - {match: '^Waiting for (deployment|daemon) ?(set)? "(\S+)" rollout', name: $1$2/$3, component: $3}
  - {match: '^(deployment|daemon) ?(set)? "(\S+)" successfully rolled out', name: $1$2/$3, marks: end, mends: true}
  # The lines about a StatefulSet do not name it, but a shell that echoes its commands does.
  - {match: '^\++ kubectl .*rollout status .*\b(?:statefulsets?(?:\.apps)?|sts)[/ ]([a-z0-9]\S*)', name: statefulset/$1, component: $1}
  - {match: '^Waiting for (?:\d+ pods to be ready|statefulset |partitioned roll out)', name: '', among: statefulset/}
  - {match: '^(?:partitioned roll out|statefulset rolling update) complete', among: statefulset/, marks: end, mends: true}

  # The end of a pod's name tells what sort of workload made it. More of its pods may follow.
  - &pod
    {match: '^pod/(\S+)-[b-df-hj-np-tv-z2-9]{6,10}-\w{5} condition met$', name: deployment/$1, component: $1,
     marks: may-end, mends: true, after-silence: true}
  - {<<: *pod, match: '^pod/(\S+)-\d{1,3} condition met$', name: statefulset/$1}
  - {<<: *pod, match: '^pod/(\S+)-[b-df-hj-np-tv-z2-9]{5} condition met$', name: daemonset/$1}
  - {<<: *pod, match: '^(node)/\S+ condition met$', name: nodes, component: kubernetes}
  - {<<: *pod, match: '^(\w+)[\w.-]*/(\S+) condition met$', name: condition/$2}

  # With several objects, kubectl leaves out the word "error".
  - &late
    {match: '^(?:error: )?(timed out .*) on (deployment|statefulset|daemonset|job)s/(\S+)', name: $2/$3, component: $3,
     marks: failure, message: $1, after-silence: true}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (pods)/(\S+)-[b-df-hj-np-tv-z2-9]{6,10}-\w{5})$', name: deployment/$3}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (pods)/(\S+)-\d{1,3})$', name: statefulset/$3}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (pods)/(\S+)-[b-df-hj-np-tv-z2-9]{5})$', name: daemonset/$3}
  - {<<: *late, match: '^(?:error: )?(timed out .* on nodes/\S+)$', name: nodes, component: kubernetes}
  - {<<: *late, match: '^(?:error: )?(timed out waiting for the condition on (\w+?)s/(\S+))$', name: condition/$3, component: $2}
  - {match: '^error: deployment "(\S+)" (exceeded its progress deadline)', name: deployment/$1, component: $1, marks: failure, message: $2}
  - {match: '^error: (timed out waiting for the condition)$', among: '', marks: failure, message: $1}

  # The old revision then rolls out well, which must not make up for the new one.
  - {match: '^(?:deployment|statefulset|daemonset)\.\w+/\S+ rolled back$', name: kubectl rollout undo, marks: failure, message: $0}

  # Scripts try these again until a definition or a webhook is there. Then a resource of some API group is applied.
  - match: '^(?:error: )?(?:resource mapping not found|unable to recognize|Error from server \(InternalError\)).*'
    name: kubectl apply of a resource
    marks: failure
    message: $0
  - {match: '^\w+\.[\w.-]+/\S+ (?:created|configured|unchanged|serverside-applied)$', name: kubectl apply of a resource, marks: skip}
  # These name no object, so any wait that succeeds afterwards makes up for them.
  - match: '^(?:error: (?:timed out|no matching resources|You must be logged in)|Error from server \((?:ServiceUnavailable|Timeout)\)|The connection to the server |Unable to connect to the server).*'
    name: kubectl
    marks: failure
    message: $0
  # Scripts that can be run twice expect these. They are no success either, so an error before them still counts.
  - {match: '^Error from server \((?:AlreadyExists\)|NotFound\): (?:error when deleting|\S+ "))|^error: .* already exists$', marks: quote}
  # No second try mends these.
  - match: '^(?:error: (?:error (?:validating|parsing)|Apply failed|the path "|accumulating |no objects passed)|Error from server[^:]*: error when |The (?:\w+ "\S+"|request) is invalid).*'
    name: kubectl apply
    marks: failure
    message: $0
  # Any other error fails the run unless a success follows it, whether of kubectl, of Helm or of the whole job.
  - {match: '^(?:error: |Error from server).*', marks: reason, message: $0}
  - {match: '^(?:[\w.-]+/\S+ [a-z]+ed|STATUS: deployed)$', marks: nothing}
