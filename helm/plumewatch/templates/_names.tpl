{{/* Most helpers take `list $ PART`, where PART is a service, "triton", "kafka" and so on. */}}

{{- define "plumewatch.name" -}}
{{- $release := (first .).Release.Name -}}
{{- $prefix := contains "plumewatch" $release | ternary $release (print $release "-plumewatch") -}}
{{ $prefix | trunc 36 | trimSuffix "-" }}-{{ last . }}
{{- end }}

{{- define "plumewatch.releaseSelector" -}}
app.kubernetes.io/name: plumewatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "plumewatch.selector" -}}
{{ include "plumewatch.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "plumewatch.labels" -}}
{{ include "plumewatch.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "plumewatch.metadata" -}}
name: {{ include "plumewatch.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "plumewatch.labels" . | nindent 2 }}
{{- end }}

{{/* Changes whenever the models may have. */}}
{{- define "plumewatch.bundle" -}}
{{ .Values.models.url | default .Values.image | sha256sum | trunc 8 }}
{{- end }}

{{/* Each bundle has an address of its own, so that a rollout never mixes two behind one. */}}
{{- define "plumewatch.tritonHost" -}}
{{ include "plumewatch.name" (list . "triton") }}-{{ include "plumewatch.bundle" . }}
{{- end }}

{{/* The values of everything that has replicas, by name. */}}
{{- define "plumewatch.replicated" -}}
{{ merge (dict "triton" .Values.triton) .Values.services | toYaml }}
{{- end }}
