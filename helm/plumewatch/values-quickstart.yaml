# A trial on one node with no GPU. Nothing in it survives the loss of that node.
trial:
  enabled: true
kafka:
  partitions: 3
settings:
  media_gb: 10
services:
  ingest: &single
    replicas: 1
    autoscaling: {enabled: false}
    resources:
      requests: {cpu: 100m}
  tube-builder: *single
  quadtree: *single
  alarm-manager: *single
triton:
  replicas: 1
  gpus: 0
  tolerations: []
  sharedMemory: 64Mi
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 4Gi}
