{{- /* Takes `list $ PORT PART...`: one rule that lets those parts in. */}}
{{- define "plumewatch.allowParts" -}}
- ports: [{port: {{ index . 1 }}}]
  from:
    {{- range $part := slice . 2 }}
    - podSelector:
        matchLabels:
          {{- include "plumewatch.selector" (list (first $) $part) | nindent 10 }}
    {{- end }}
{{- end }}

{{- /* Takes `list PEERS PORT...`. A rule with no peers would let everyone in. */}}
{{- define "plumewatch.allowPeers" -}}
{{- if first . -}}
- from: {{ first . | toJson }}
  ports:
    {{- range rest . }}
    - port: {{ . }}
    {{- end }}
{{- end }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $services := keys .Values.services | sortAlpha }}
{{- $callers := dict
  "triton" (list 8001 "tube-builder" "quadtree")
  "quadtree" (list 50051 "alarm-manager")
  "kafka" (prepend $services 9092)
  "s3" (concat (list 8333 "triton") $services)
  "postgres" (list 5432 "alarm-manager")
  "cameras" (list 8000 "ingest")
}}
{{- $trial := .Values.trial.enabled | ternary (list "kafka" "s3" "postgres" "cameras") list }}
{{- range $part := concat $services (list "triton") $trial }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "plumewatch.metadata" (list $ $part) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "plumewatch.selector" (list $ $part) | nindent 6 }}
  {{- /* Triton calls nobody, unless its pod fetches the models. */}}
  policyTypes: [Ingress{{ if and (eq $part "triton") (not $.Values.models.url) }}, Egress{{ end }}]
  ingress:
    {{- with get $callers $part }}
    {{- include "plumewatch.allowParts" (prepend . $) | nindent 4 }}
    {{- end }}
    {{- if has $part $services }}
    {{- include "plumewatch.allowPeers" (list $policy.clients 8080 50051) | nindent 4 }}
    {{- include "plumewatch.allowPeers" (list $policy.prometheus 8080) | nindent 4 }}
    {{- else if eq $part "triton" }}
    {{- include "plumewatch.allowPeers" (list $policy.prometheus 8002) | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
