{{- range $part, $_ := include "plumewatch.replicated" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "plumewatch.metadata" (list $ $part) | nindent 2 }}
spec:
  maxUnavailable: 1
  # An outage of Kafka makes every pod unready, and must not also block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "plumewatch.selector" (list $ $part) | nindent 6 }}
{{- end }}
