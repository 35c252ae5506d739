# The application controller, as text and as JSON. An application is timed until it is first healthy
# after its sync. It can also be healthy between two sync waves, which does not count.
name: argo-cd
recognise: ["Updated health status: ", "Initiated automated sync to "]
first-only: true
patterns:
  - match: 'msg="(?:Initiated automated sync|Updated health status: \w* -> Progressing).*" .*?\bapplication=(?:\S+/)?(\S+)'
    name: $1
    component: $1
  - match: 'msg="Updated health status: \w+ -> Healthy\b.*?\bapplication=(?:\S+/)?(\S+)'
    name: $1
    marks: end
  - match: 'msg="Updated health status: \w* -> Degraded\b.*?\bapplication=(?:\S+/)?(\S+)'
    name: $1
    component: $1
    marks: failure
    message: it is degraded
  # A hook can fail the sync of a healthy application. One sync that succeeds makes up for it.
  - match: 'msg="Sync operation to \S* failed: (.*?)" .*?\bapplication=(?:\S+/)?(\S+)'
    name: $2 sync
    component: $2
    marks: failure
    message: $1
  - {match: 'msg="Sync operation to \S* succeeded".*?\bapplication=(?:\S+/)?(\S+)', name: $1 sync, marks: skip, confirms: $1}

  - field: msg
    match: '^(?:Initiated automated sync|Updated health status: \w* -> Progressing)'
    name: &application ${.application}
    component: *application
  - {field: msg, match: '^Updated health status: \w+ -> Healthy', name: *application, marks: end}
  - field: msg
    match: '^Updated health status: \w* -> Degraded'
    name: *application
    component: *application
    marks: failure
    message: it is degraded
  - field: msg
    match: '^Sync operation to \S* failed: (.*)'
    name: &sync ${.application} sync
    component: *application
    marks: failure
    message: $1
  - {field: msg, match: '^Sync operation to \S* succeeded', name: *sync, marks: skip, confirms: *application}
