{{- if include "plumewatch.hasOperator" . }}
{{- range $part, $_ := include "plumewatch.replicated" . | fromYaml }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "plumewatch.metadata" (list $ $part) | nindent 2 }}
    {{- with $.Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "plumewatch.selector" (list $ $part) | nindent 6 }}
  endpoints:
    - port: {{ eq $part "triton" | ternary "metrics" "http" }}
      path: /metrics
      interval: 15s
      # The default is the Service's name, and Triton's changes with its models.
      relabelings:
        - {action: replace, targetLabel: job, replacement: plumewatch-{{ $part }}}
      {{- if and $.Values.access.tlsSecret (ne $part "triton") }}
      scheme: https
      tlsConfig:
        serverName: {{ include "plumewatch.name" (list $ $part) }}
        ca:
          secret: {name: {{ quote $.Values.access.tlsSecret }}, key: ca.crt}
      {{- end }}
{{- end }}
{{- end }}
