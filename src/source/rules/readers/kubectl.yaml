# `kubectl apply`, `rollout status` and `wait`, behind any timestamps.
# A workload lasts from its apply until a wait for it ends.
name: kubectl
recognise: ["deployment.apps/", "statefulset.apps/", "daemonset.apps/", "job.batch/", "rollout to finish"]
patterns:
  - match: '^(deployment|statefulset|daemonset|job)\.\w+/(\S+) (?:created|configured|unchanged|serverside-applied|restarted|image updated)$'
    name: $1/$2
    component: $2
    marks: may-end
  - {match: '^(deployment|statefulset|daemonset|job)\.\w+/(\S+) condition met$', name: $1/$2, marks: end}
  - {match: '^Waiting for (deployment|daemon) ?(set)? "(\S+)" rollout', name: $1$2/$3, component: $3}
  - {match: '^(deployment|daemon) ?(set)? "(\S+)" successfully rolled out', name: $1$2/$3, marks: end}
  # The lines about a StatefulSet do not name it.
  - {match: '^Waiting for (?:\d+ pods to be ready|statefulset |partitioned roll out)', name: '', among: statefulset/}
  - {match: '^(?:partitioned roll out|statefulset rolling update) complete', among: statefulset/, marks: end}
  - match: '^(?:error: )?(timed out waiting for the condition) on (deployment|statefulset|daemonset|job)s/(\S+)'
    name: $2/$3
    component: $3
    marks: failure
    message: $1
  - {match: '^error: deployment "(\S+)" (exceeded its progress deadline)', name: deployment/$1, component: $1, marks: failure, message: $2}
  - {match: '^error: (timed out waiting for the condition)$', among: '', marks: failure, message: $1}
  # Scripts try these again and again, so a later success makes up for them.
  - match: '^(?:error: (?:timed out|no matching resources|resource mapping not found|unable to recognize|You must be logged in)|Error from server \((?:InternalError|ServiceUnavailable|Timeout)\)|The connection to the server |Unable to connect to the server).*'
    name: kubectl
    marks: failure
    message: $0
  # No second try mends these.
  - match: '^(?:error: error (?:validating|parsing)|Error from server \((?:Forbidden|Invalid|BadRequest)\)|The \w+ "\S+" is invalid).*'
    name: kubectl apply
    marks: failure
    message: $0
