{{- define "plumewatch.trialS3" -}}
{{- $secret := include "plumewatch.name" (list . "trial") -}}
image: {{ .Values.trial.images.s3 | quote }}
command: [weed]
# Only S3 asks for a key, so SeaweedFS's other parts stay on loopback.
# The first write makes the bucket.
args:
  - server
  - -dir=/data
  - -ip=127.0.0.1
  - -s3
  - -s3.ip.bind=0.0.0.0
  - -s3.port=8333
  - -s3.port.iceberg=0
  - -master.peers=none
  - -master.telemetry=false
  - -master.volumeSizeLimitMB=256
  - -volume.max=70
env:
  {{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
  {{- include "plumewatch.fromSecret" (list . $secret .) | nindent 2 }}
  {{- end }}
volumeMounts:
  - {name: data, mountPath: /data}
resources:
  requests: {cpu: 50m, memory: 256Mi}
  limits: {memory: 1Gi}
{{- end }}

{{- if .Values.trial.enabled }}
{{- include "plumewatch.trialServer" (dict "root" . "part" "s3" "user" 1000 "port" 8333
  "disk" "20Gi" "container" "plumewatch.trialS3") }}
{{- end }}
