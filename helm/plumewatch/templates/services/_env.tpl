{{/* The site file's text. A trial with none watches the simulated cameras. */}}
{{- define "plumewatch.site" -}}
{{- $cameras := printf "//%s:" (include "plumewatch.name" (list . "cameras")) -}}
{{ .Values.site | default (.Files.Get "files/simulated-site.yaml" | replace "//cameras:" $cameras) }}
{{- end }}

{{/* Takes `list $ SERVICE`. */}}
{{- define "plumewatch.serviceEnv" -}}
{{- $ := first . }}
{{- $service := last . -}}
- {name: PLUMEWATCH_CREDENTIALS_FILE, value: /secrets/access/credentials.json}
{{- if $.Values.access.tlsSecret }}
- {name: PLUMEWATCH_TLS_CERT_FILE, value: /secrets/tls/tls.crt}
- {name: PLUMEWATCH_TLS_KEY_FILE, value: /secrets/tls/tls.key}
- {name: PLUMEWATCH_TLS_CA_FILE, value: /secrets/tls/ca.crt}
{{- end }}
{{- include "plumewatch.settings" $.Values.settings }}
{{- include "plumewatch.kafkaEnv" $ }}
{{ include "plumewatch.s3Env" $ }}

{{- if has $service (list "ingest" "alarm-manager") }}
- {name: PLUMEWATCH_SITE, value: /etc/plumewatch/site.yaml}
- {name: PLUMEWATCH_CANARY_INTERVAL_S, value: {{ quote $.Values.canary.intervalSeconds }}}
{{- else }}
- {name: PLUMEWATCH_TRITON_ADDRESS, value: "{{ include "plumewatch.tritonHost" $ }}:8001"}
{{- end }}

{{- if eq $service "ingest" }}
- {name: PLUMEWATCH_DATA_DIR, value: /data}
{{- else }}
{{- include "plumewatch.settings" (pick $.Values.models "encoder" "verifier") }}
{{- if $.Values.models.url }}
- {name: PLUMEWATCH_MODELS, value: /models}
{{- end }}
{{- end }}

{{- if eq $service "alarm-manager" }}
- {name: PLUMEWATCH_QUADTREE_ADDRESS, value: "{{ include "plumewatch.name" (list $ "quadtree") }}:50051"}
{{ include "plumewatch.databaseEnv" $ }}
{{- with $.Values.canary.pingSecret }}
{{ include "plumewatch.fromSecret" (list "PLUMEWATCH_CANARY_PING_URL" . "url") }}
{{- end }}
{{- end }}
{{- include "plumewatch.extraEnv" $ }}
{{- end }}
