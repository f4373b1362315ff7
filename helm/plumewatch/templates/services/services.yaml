{{- range $service, $values := .Values.services }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "plumewatch.metadata" (list $ $service) | nindent 2 }}
spec:
  type: {{ $values.serviceType | default "ClusterIP" }}
  selector:
    {{- include "plumewatch.selector" (list $ $service) | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 50051, targetPort: grpc}
{{- end }}
