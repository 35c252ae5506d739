# The events of a stack, as `cdk deploy`, `sam deploy` and `serverless deploy` print them.
# Their own times are local and have no date, so the lines need timestamps before them.
name: cloudformation
recognise: ["CREATE_IN_PROGRESS ", "UPDATE_IN_PROGRESS ", "CREATE_FAILED ", "UPDATE_FAILED "]
patterns:
  # A stack is the sum of its resources, so it counts only if it fails. A rollback updates resources
  # successfully, which would otherwise look like a retry. The CDK cuts a long status short.
  - match: '(?:ROLLBACK_\w*|(?:CREATE|UPDATE)_FAILED)[\s|-]+AWS::CloudFormation::Stack[\s|-]+(\S+)'
    name: stack $1
    marks: failure
    message: it failed or was rolled back
  - {match: '(?:CREATE|UPDATE)_COMPLETE[\s|-]+AWS::CloudFormation::Stack[\s|-]+(\S+)', name: stack $1, marks: skip}
  - {match: 'AWS::CloudFormation::Stack', marks: nothing}

  - {match: '(?:CREATE|UPDATE)_IN_PROGRESS[\s|-]+\w+::\S+[\s|-]+(\S+)', name: $1}
  - {match: '(?:CREATE|UPDATE)_COMPLETE[\s|-]+\w+::\S+[\s|-]+(\S+)', name: $1, marks: end}
  # When one resource fails, the others that are at work are cancelled.
  - {match: '_FAILED[\s|-]+\w+::\S+[\s|-]+(\S+).* Resource (?:creation|update) cancelled', name: $1, marks: skip}
  - {match: '(?:CREATE|UPDATE)_FAILED[\s|-]+\w+::\S+[\s|-]+(\S+)(?: \(\w+\))?(.*)', name: $1, marks: failure, message: $2}
