# `eksctl create cluster`. Its stacks are named after the cluster, so the steps are named after what they do.
name: eksctl
recognise: ['creating EKS cluster "']
patterns:
  - {match: 'creating EKS cluster "', marks: run}
  - {match: '(?:building|creating) cluster stack "', name: cluster stack, marks: step}
  - {match: '(?:building|creating) (?:managed )?nodegroup stack "', name: node groups, marks: step}
  - {match: 'creating Fargate profile "', name: fargate profiles, marks: step}
  - {match: '\] +(?:creating addon|deploying stack "\S+-addon-)', name: add-ons, marks: step}
  - {match: '\] +waiting for the control plane', name: control plane, marks: step}
  - {match: '\] +waiting for at least \d+ node', name: nodes, marks: step}
  - {match: 'Resource creation cancelled', marks: nothing}
  - {match: '\] +(AWS::\S+ CREATE_FAILED.*)', marks: failure, message: $1}
  - {match: '^Error: (.+)', marks: failure, message: $1}
  - {match: 'EKS cluster "\S+" in "\S+" region is ready', marks: finish}
