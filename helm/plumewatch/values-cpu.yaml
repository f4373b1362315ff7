# For a cluster with no GPU.
triton:
  gpus: 0
  tolerations: []
  sharedMemory: 64Mi
  autoscaling: {enabled: true, maxReplicas: 8}
  resources:
    requests: {cpu: "2", memory: 2Gi}
    limits: {memory: 4Gi}
