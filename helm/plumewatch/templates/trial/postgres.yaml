{{- define "plumewatch.trialPostgres" -}}
{{- $secret := include "plumewatch.name" (list . "trial") -}}
image: {{ .Values.trial.images.postgres | quote }}
env:
  - {name: POSTGRES_USER, value: plumewatch}
  - {name: POSTGRES_DB, value: plumewatch}
  {{- include "plumewatch.fromSecret" (list "POSTGRES_PASSWORD" $secret "POSTGRES_PASSWORD") | nindent 2 }}
volumeMounts:
  - {name: data, mountPath: /var/lib/postgresql}
resources:
  requests: {cpu: 50m, memory: 256Mi}
  limits: {memory: 1Gi}
{{- end }}

{{- if .Values.trial.enabled }}
{{- include "plumewatch.trialServer" (dict "root" . "part" "postgres" "user" 999 "port" 5432
  "disk" "5Gi" "container" "plumewatch.trialPostgres") }}
{{- end }}
