{{- define "plumewatch.trialKafka" -}}
image: {{ .Values.trial.images.kafka | quote }}
env:
  - {name: KAFKA_NODE_ID, value: "1"}
  - {name: KAFKA_PROCESS_ROLES, value: "broker,controller"}
  - {name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@localhost:9093"}
  - {name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER}
  - {name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://localhost:9093"}
  - name: KAFKA_ADVERTISED_LISTENERS
    value: PLAINTEXT://{{ include "plumewatch.name" (list . "kafka") }}:9092
  - {name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP, value: "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT"}
  - {name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1"}
  # Not the volume's root, where Kafka would take lost+found for a topic.
  - {name: KAFKA_LOG_DIRS, value: /var/lib/kafka/data/log}
  - {name: KAFKA_HEAP_OPTS, value: -Xms512m -Xmx512m}
volumeMounts:
  - {name: data, mountPath: /var/lib/kafka/data}
resources:
  requests: {cpu: 100m, memory: 768Mi}
  limits: {memory: 1536Mi}
{{- end }}

{{- if .Values.trial.enabled }}
{{- include "plumewatch.trialServer" (dict "root" . "part" "kafka" "user" 1000 "port" 9092
  "disk" "5Gi" "container" "plumewatch.trialKafka") }}
{{- end }}
