{{/* What every pod has. Takes `list $ USER_ID`. */}}
{{- define "plumewatch.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "plumewatch.name" (list $ "pods") }}
# Kubernetes would add variables that start with PLUMEWATCH_ and KAFKA_.
enableServiceLinks: false
{{- with $.Values.priorityClassName }}
priorityClassName: {{ . }}
{{- end }}
{{- with $.Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  fsGroup: {{ last . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Takes whether the root file system is read-only. */}}
{{- define "plumewatch.restricted" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: {{ . }}
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes `list $ PART ITS_VALUES`. */}}
{{- define "plumewatch.placement" -}}
{{- $selector := include "plumewatch.selector" (initial .) -}}
{{- range $field, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "runtimeClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    matchLabelKeys: [pod-template-hash]
    labelSelector:
      matchLabels:
        {{- $selector | nindent 8 }}
  {{- end }}
{{- end }}

{{/* An init container that fills the volume `models`. Takes `list $ TENSORRT`. */}}
{{- define "plumewatch.stageModels" -}}
{{- $ := first . -}}
- name: stage-models
  image: {{ $.Values.image | quote }}
  args:
    - stage-models
    - /models
    - --tensorrt={{ last . }}
    {{- with $.Values.models.url }}
    - {{ print "--source=" . | quote }}
    {{- end }}
  {{- if $.Values.models.url }}
  env:
    {{- include "plumewatch.s3Env" $ | nindent 4 }}
    {{- include "plumewatch.extraEnv" $ | nindent 4 }}
  {{- end }}
  volumeMounts:
    - {name: models, mountPath: /models}
    {{- include "plumewatch.extraMounts" $.Values.volumes | nindent 4 }}
  {{- include "plumewatch.briefly" . | nindent 2 }}
{{- end }}

{{- define "plumewatch.briefly" -}}
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}
{{ include "plumewatch.restricted" true }}
{{- end }}

{{/* Both take a map from a name to a volume's source. */}}
{{- define "plumewatch.extraMounts" -}}
{{- range $name, $_ := . }}
- {name: extra-{{ $name }}, mountPath: /etc/plumewatch/{{ $name }}, readOnly: true}
{{- end }}
{{- end }}

{{- define "plumewatch.extraVolumes" -}}
{{- range $name, $source := . }}
- {{ merge (dict "name" (print "extra-" $name)) $source | toJson }}
{{- end }}
{{- end }}
