# docs/deployment.md explains these. "Secret" always means the name of one that you have made.

# The image that you built and pushed, as REGISTRY/NAME:TAG.
image: ""
imagePullSecrets: []

# The site file, as text: --set-file site=site.yaml
site: ""
# Secrets whose keys become the variables that the site file names.
cameraSecret: ""
receiverSecret: ""

access:
  # Key: credentials.json, as `plumewatch access` writes it.
  existingSecret: ""
  # Keys: tls.crt, tls.key and ca.crt. Turns on TLS in the pods themselves.
  tlsSecret: ""

kafka:
  brokers: []
  prefix: plumewatch
  partitions: 12
  # Follows from the values below unless it is given.
  securityProtocol: ""
  saslMechanism: SCRAM-SHA-512
  username: ""
  # Key: password.
  passwordSecret: ""
  # Key: ca.crt.
  caSecret: ""
  # Keys: tls.crt and tls.key.
  clientCertSecret: ""

postgres:
  # Holds postgresql://USER:PASSWORD@HOST/DATABASE under `urlKey`.
  existingSecret: ""
  urlKey: uri

s3:
  # s3://BUCKET/PREFIX
  url: ""
  # For a server other than Amazon's.
  endpoint: ""
  region: us-east-1
  # Keys: AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Or annotate the service account.
  existingSecret: ""

models:
  # A model repository at s3://BUCKET/PREFIX, in place of the image's own.
  url: ""
  encoder: compact
  verifier: student

# Those of docs/services.md that the chart does not set itself.
settings:
  log_level: info
  working_hours: 24
  media_gb: 1000
  spool_gb: 5

canary:
  # 0 turns it off.
  intervalSeconds: 60
  # Key: url, a dead-man service that is pinged while the canary succeeds.
  pingSecret: ""

# docs/operations.md has the use that these resources follow from.
# Each also takes nodeSelector, tolerations, affinity, volumes and serviceType.
services:
  ingest:
    replicas: 2
    autoscaling: {enabled: false, maxReplicas: 6}
    resources:
      # The disk is for `settings.spool_gb`.
      requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 6Gi}
      limits: {memory: 2Gi}
  tube-builder:
    replicas: 2
    autoscaling: {enabled: true, maxReplicas: 6}
    resources:
      requests: {cpu: 500m, memory: 768Mi}
      limits: {memory: 2Gi}
  quadtree:
    replicas: 2
    autoscaling: {enabled: true, maxReplicas: 4}
    resources:
      requests: {cpu: 250m, memory: 640Mi}
      limits: {memory: 5Gi}
  alarm-manager:
    replicas: 2
    autoscaling: {enabled: false, maxReplicas: 4}
    resources:
      requests: {cpu: 500m, memory: 384Mi}
      limits: {memory: 1Gi}

# Also takes affinity and runtimeClassName. For a cluster with no GPU, see values-cpu.yaml.
triton:
  # It has TensorRT 10. TensorRT 11, as in 26.08, cannot turn an FP32 network into FP16.
  image: nvcr.io/nvidia/tritonserver:26.05-py3
  replicas: 2
  autoscaling: {enabled: false, maxReplicas: 4}
  gpus: 1
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  sharedMemory: 1Gi
  # "off", FP32 or FP16. The thresholds were chosen without TensorRT.
  tensorrt: "off"
  # For the work that runs on CPUs. Keep it near the CPU request.
  threads: 2
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 8Gi}

ingress:
  enabled: false
  host: ""
  className: ""
  # Empty leaves the certificate to the controller.
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the APIs: the Ingress controller, cameras that push.
  clients: []
  # Those that may scrape metrics.
  prometheus:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

monitoring:
  # ServiceMonitor and PrometheusRule. `auto` makes them if the cluster has the Prometheus Operator.
  operator: auto
  # What your Prometheus selects them by, such as {release: kube-prometheus-stack}.
  labels: {}
  # Where your staff can read docs/runbook.md.
  runbookUrl: docs/runbook.md
  # What Grafana's sidecar selects the dashboards' ConfigMap by.
  dashboardLabels: {grafana_dashboard: "1"}

serviceAccount:
  annotations: {}
priorityClassName: ""
# More variables for the services, as a container takes them.
env: []
# More volumes for the services: NAME: SOURCE is mounted read-only at /etc/plumewatch/NAME.
volumes: {}

# Single-node servers and simulated cameras: see values-quickstart.yaml.
trial:
  enabled: false
  storageClassName: ""
  images:
    kafka: apache/kafka:4.3.1
    postgres: postgres:18
    s3: chrislusf/seaweedfs:4.18
