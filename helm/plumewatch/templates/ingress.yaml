{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "plumewatch.metadata" (list $ "web") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range $path, $service := dict "/" "alarm-manager" "/api/v1/cameras" "ingest" "/api/v1/views" "ingest" }}
          - path: {{ $path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "plumewatch.name" (list $ $service) }}
                port: {name: http}
          {{- end }}
{{- end }}
{{- end }}
