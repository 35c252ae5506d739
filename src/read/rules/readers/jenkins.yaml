# A pipeline's console text, with the Timestamper plugin.
name: jenkins
recognise: ["[Pipeline] "]
nests: true
patterns:
  - {match: '^\[Pipeline\] Start of Pipeline', name: set up job, marks: run}
  # The console does not say which of the parallel stages has ended.
  - {match: '^\[Pipeline\] parallel', marks: fork}
  - {match: '^\[Pipeline\] // parallel', marks: join}
  # Post actions run after a failure too, and must not be blamed for it.
  - {match: '^\[Pipeline\] \{ \(Declarative: Post Actions', marks: nothing}
  - {match: '^\[Pipeline\] \{ \((.+)\)$', name: $1}
  - {match: '^\[Pipeline\] // stage', marks: end}
  - {match: '^Stage "(.+)" skipped due to ', name: $1, marks: skip}
  - {match: '^Failed in branch (.+)', name: $1, marks: failure}
  - {match: '^ERROR: (.+)', marks: reason, message: $1}
  - {match: '^Finished: (FAILURE|ABORTED|UNSTABLE|NOT_BUILT)', marks: blame, message: 'the build ended as $1'}
  - {match: '^Finished: ', marks: finish}
