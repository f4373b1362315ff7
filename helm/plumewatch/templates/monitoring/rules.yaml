{{- if include "plumewatch.hasOperator" . }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "plumewatch.metadata" (list . "rules") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "monitoring/rules.yaml"
    | replace `namespace=~".*"` (printf `namespace="%s"` .Release.Namespace)
    | replace "{severity:" (printf `{namespace: "%s", severity:` .Release.Namespace)
    | replace "docs/runbook.md" .Values.monitoring.runbookUrl
    | nindent 2 }}
{{- end }}
