{{- range $part, $values := include "plumewatch.replicated" . | fromYaml }}
{{- if $values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "plumewatch.metadata" (list $ $part) | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "plumewatch.name" (list $ $part) }}
  minReplicas: {{ $values.replicas }}
  maxReplicas: {{ $values.autoscaling.maxReplicas }}
  {{- with $values.autoscaling.metrics }}
  metrics: {{ toJson . }}
  {{- else }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  {{- end }}
  # Each change of replicas moves Kafka's partitions, so shrink slowly.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
{{- end }}
{{- end }}
