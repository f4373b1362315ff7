apiVersion: v1
kind: Service
metadata:
  name: {{ include "plumewatch.tritonHost" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "plumewatch.labels" (list . "triton") | nindent 4 }}
spec:
  # Headless: a cluster IP would pin each caller's one connection to one replica.
  clusterIP: None
  selector:
    {{- include "plumewatch.selector" (list . "triton") | nindent 4 }}
    plumewatch/bundle: {{ include "plumewatch.bundle" . | quote }}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc}
    - {name: metrics, port: 8002, targetPort: metrics}
