# An agency's values, with most options in use.
image: registry.example/plumewatch:1
site: |
  cameras:
    - {name: tower-0, push: true}
    - {name: tower-1, push: true}
access: {existingSecret: credentials}
kafka:
  brokers: ["kafka.example:9093"]
  partitions: 6
  username: tester
  saslMechanism: PLAIN
  passwordSecret: kafka
  caSecret: kafka
postgres: {existingSecret: postgres}
s3:
  url: s3://plumewatch/agency
  endpoint: http://s3.example:8333
  existingSecret: s3
models: {url: "s3://plumewatch/models/1"}
cameraSecret: cameras
receiverSecret: receivers
canary: {intervalSeconds: 10, pingSecret: dead-man}
ingress: {enabled: true, host: plumewatch.example, className: traefik, tlsSecret: web}
networkPolicy:
  clients:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: traefik}
monitoring:
  operator: true
  labels: {release: prometheus}
  runbookUrl: https://wiki.example/plumewatch/runbook
volumes:
  notes: {secret: {secretName: receivers}}
