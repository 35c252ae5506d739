# `kubeadm init` and `kubeadm join`, behind any timestamps. minikube quotes its lines after `> `.
name: kubeadm
recognise: ["[init] Using Kubernetes version", "[preflight] Running pre-flight checks"]
patterns:
  - {match: '(?:^|> )\[init\] Using Kubernetes version', marks: run}
  - match: '(?:^|> )\[(preflight|certs|kubeconfig|etcd|control-plane|kubelet-start|wait-control-plane|upload-config|upload-certs|mark-control-plane|bootstrap-token|kubelet-finalize|addons)\] '
    name: kubeadm $1
    marks: step
  - {match: '(?:^|> )(?:error: )?error execution phase (.+)', marks: failure, message: $1}
  - {match: '(?:^|> )(?:Your Kubernetes control-plane has initialized|This node has joined the cluster)', marks: finish}
