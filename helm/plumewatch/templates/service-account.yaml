apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "plumewatch.metadata" (list . "pods") | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
