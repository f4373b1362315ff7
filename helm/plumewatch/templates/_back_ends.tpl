{{/* The variables and files that lead to the agency's servers, or to the trial's. */}}

{{/* Takes `list VARIABLE SECRET KEY`. */}}
{{- define "plumewatch.fromSecret" -}}
- name: {{ first . }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ last . | quote }}}
{{- end }}

{{/* Takes a map of settings, and leaves out the empty ones. */}}
{{- define "plumewatch.settings" -}}
{{- range $name, $value := . }}
{{- if ne (toString $value) "" }}
- {name: PLUMEWATCH_{{ upper $name }}, value: {{ toString $value | quote }}}
{{- end }}
{{- end }}
{{- end }}

{{- define "plumewatch.extraEnv" -}}
{{- range .Values.env }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{- define "plumewatch.s3Env" -}}
{{- $s3 := .Values.s3 }}
{{- if .Values.trial.enabled }}
{{- $endpoint := printf "http://%s:8333" (include "plumewatch.name" (list . "s3")) }}
{{- $secret := include "plumewatch.name" (list . "trial") }}
{{- $s3 = merge (dict "url" "s3://plumewatch/media" "endpoint" $endpoint "existingSecret" $secret) $s3 }}
{{- end -}}
- {name: PLUMEWATCH_MEDIA_URL, value: {{ $s3.url | quote }}}
- {name: AWS_REGION, value: {{ $s3.region | quote }}}
{{- with $s3.endpoint }}
- {name: AWS_ENDPOINT_URL, value: {{ quote . }}}
{{- end }}
{{- if $s3.existingSecret }}
{{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
{{ include "plumewatch.fromSecret" (list . $s3.existingSecret .) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "plumewatch.databaseEnv" -}}
{{- if .Values.trial.enabled -}}
- name: PLUMEWATCH_DATABASE_URL
  value: postgresql://plumewatch@{{ include "plumewatch.name" (list . "postgres") }}:5432/plumewatch
{{ include "plumewatch.fromSecret" (list "PGPASSWORD" (include "plumewatch.name" (list . "trial")) "POSTGRES_PASSWORD") }}
{{- else -}}
{{ include "plumewatch.fromSecret" (list "PLUMEWATCH_DATABASE_URL" .Values.postgres.existingSecret .Values.postgres.urlKey) }}
{{- end }}
{{- end }}

{{- define "plumewatch.kafkaEnv" -}}
{{- $kafka := .Values.kafka }}
{{- $trial := printf "%s:9092" (include "plumewatch.name" (list . "kafka")) }}
{{- include "plumewatch.settings" (dict
  "kafka_brokers" (.Values.trial.enabled | ternary $trial (join "," $kafka.brokers))
  "kafka_prefix" $kafka.prefix
  "kafka_partitions" $kafka.partitions
  "kafka_security_protocol" $kafka.securityProtocol
) }}
{{- if $kafka.username }}
{{- include "plumewatch.settings" (dict "kafka_username" $kafka.username "kafka_sasl_mechanism" $kafka.saslMechanism) }}
{{ include "plumewatch.fromSecret" (list "PLUMEWATCH_KAFKA_PASSWORD" $kafka.passwordSecret "password") }}
{{- end }}
{{- if $kafka.caSecret }}
- {name: PLUMEWATCH_KAFKA_CA_FILE, value: /secrets/kafka-ca/ca.crt}
{{- end }}
{{- if $kafka.clientCertSecret }}
- {name: PLUMEWATCH_KAFKA_CERT_FILE, value: /secrets/kafka-client/tls.crt}
- {name: PLUMEWATCH_KAFKA_KEY_FILE, value: /secrets/kafka-client/tls.key}
{{- end }}
{{- end }}

{{/* The Secrets that are mounted under /secrets, by folder. */}}
{{- define "plumewatch.secretFolders" -}}
{{- range $folder, $secret := dict
  "access" .Values.access.existingSecret
  "tls" .Values.access.tlsSecret
  "kafka-ca" .Values.kafka.caSecret
  "kafka-client" .Values.kafka.clientCertSecret
}}
{{- if $secret }}
{{ $folder }}: {{ quote $secret }}
{{- end }}
{{- end }}
{{- end }}
