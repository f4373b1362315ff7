{{/* Not empty if the Prometheus Operator's resources are to be made. */}}
{{- define "plumewatch.hasOperator" -}}
{{- $wish := toString .Values.monitoring.operator -}}
{{- $found := .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" -}}
{{- if or (eq $wish "true") (and (eq $wish "auto") $found) }}true{{ end -}}
{{- end }}
