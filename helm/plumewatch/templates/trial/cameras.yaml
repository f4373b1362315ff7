{{- define "plumewatch.trialCameras" -}}
image: {{ .Values.image | quote }}
args: [simulate-cameras, --host=0.0.0.0, --port=8000]
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
{{- end }}

{{- if and .Values.trial.enabled (not .Values.site) }}
{{- include "plumewatch.trialServer" (dict "root" . "part" "cameras" "user" 1000 "port" 8000
  "container" "plumewatch.trialCameras") }}
{{- end }}
