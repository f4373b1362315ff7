apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "plumewatch.metadata" (list . "dashboards") | nindent 2 }}
    {{- with .Values.monitoring.dashboardLabels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  {{- /* Grafana's sidecar puts every application's files in one folder. */}}
  {{- range $path, $_ := .Files.Glob "monitoring/dashboards/*.json" }}
  plumewatch-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
