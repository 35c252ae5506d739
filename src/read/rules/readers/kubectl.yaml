# `kubectl apply`, `rollout status` and `wait`, behind any timestamps.
# Each object is known by its kind and its name. A workload lasts from its apply until a wait for it ends.
name: kubectl
recognise:
  [.apps/, job.batch/, ^namespace/, ^configmap/, ^secret/, ^service/, ^serviceaccount/, ^persistentvolume,
   .apiextensions.k8s.io/, .authorization.k8s.io/, .networking.k8s.io/, .storage.k8s.io/,
   " rollout status ", rollout to finish, successfully rolled out, " pods to be ready", "Waiting for statefulset ",
   partitioned roll out, statefulset rolling update, " condition met", timed out waiting for the condition,
   'error validating "', "^Error from server"]
patterns:
  - match: '^(deployment|statefulset|daemonset|job)\.\w+/(\S+) (?:created|configured|unchanged|serverside-applied|restarted|image updated)$'
    name: $1/$2
    component: $2
    marks: may-end
    applies: true
  - match: '^([a-z0-9]+)[\w.-]*/(\S+) (?:created|configured|unchanged|serverside-applied)$'
    name: $1/$2
    component: kubectl apply
    marks: present
    applies: true
    mends: true
  - &ready
    {match: '^(deployment|statefulset|daemonset|job)\.\w+/(\S+) condition met$', name: $1/$2, component: $2,
     marks: end, mends: true, after-silence: true}
  - {<<: *ready, match: '^(deployment|daemon) ?(set)? "(\S+)" successfully rolled out', name: $1$2/$3, component: $3}
  - {match: '^Waiting for (deployment|daemon) ?(set)? "(\S+)" rollout', name: $1$2/$3, component: $3}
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
  - {<<: *pod, match: '^(\w+)[\w.-]*/(\S+) condition met$', name: condition/$1/$2}
  # A timeout names its kind in the plural. With several objects, kubectl leaves out the word "error".
  - &late
    {match: '^(?:error: )?(timed out .*) on (deployment|statefulset|daemonset|job)s/(\S+)', name: $2/$3, component: $3,
     marks: error, message: $1, after-silence: true}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (pods)/(\S+)-[b-df-hj-np-tv-z2-9]{6,10}-\w{5})$', name: deployment/$3}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (pods)/(\S+)-\d{1,3})$', name: statefulset/$3}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (pods)/(\S+)-[b-df-hj-np-tv-z2-9]{5})$', name: daemonset/$3}
  - {<<: *late, match: '^(?:error: )?(timed out .* on nodes/\S+)$', name: nodes, component: kubernetes}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (\w+)ies/(\S+))$', name: 'condition/${2}y/$3', component: '${2}y'}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (\w+(?:ss|us|ch|sh|x))es/(\S+))$', name: condition/$2/$3, component: $2}
  - {<<: *late, match: '^(?:error: )?(timed out .* on (\w+)s/(\S+))$', name: condition/$2/$3, component: $2}
  - {match: '^error: deployment "(\S+)" (exceeded its progress deadline)', name: deployment/$1, component: $1, marks: error, message: $2}
  # This is something that the run did, and no error. The old revision then rolls out well.
  - {match: '^(?:deployment|statefulset|daemonset)\.\w+/\S+ rolled back$', name: kubectl rollout undo, marks: failure, message: $0}
  # The one list of messages: these say that a manifest itself is wrong, which no second try mends.
  - match: '^(?:error: )?(error parsing .*|error validating ".*: error validating data: (?:\[|\w+ not set|ValidationError).*|(?:Error from server \(Invalid\)|The \w+ "\S+" is invalid).*|.*strict decoding error.*)'
    name: kubectl apply
    marks: error
    message: $1
  - match: '^(?:error: \[?)?resource mapping not found for name: "(\S+)" .*(no matches for kind "(\w+)".*)'
    name: ${3,,}/$1
    component: kubectl apply
    marks: error
    message: $2
  # A refused creation names its object too, also in the plural.
  - &refused
    {match: '^Error from server \(Forbidden\): error when creating "[^"]*": ((deployment|statefulset|daemonset|job)s\.\w+ "(\S+)" is forbidden.*)',
     name: $2/$3, component: $3, marks: error, message: $1}
  - {<<: *refused, match: '^Error from server \(Forbidden\): error when creating "[^"]*": ((\w+)ies[\w.-]* "(\S+)" is forbidden.*)', name: '${2}y/$3', component: kubectl apply}
  - {<<: *refused, match: '^Error from server \(Forbidden\): error when creating "[^"]*": (([a-z0-9]+?)(?:(ss)es|s)(?:\.\S+)? "(\S+)" is forbidden.*)', name: $2$3/$4, component: kubectl apply}
  # A refused patch takes several lines, and the last has the reason.
  - {match: '^for: "[^"]*": (.+)', marks: error, message: $1}
  - {match: '^(?:error: |error validating "|resource mapping not found|Error from server|The connection to the server |Unable to connect to the server|command terminated with exit code ).*', marks: error, message: $0}
  # Anything else that kubectl has done, such as "deleted" or "patched", is a success too.
  - {match: '^[\w.-]+(?:/\S+| "\S+") [a-z]+ed(?: from \S+ namespace)?$', marks: present}
