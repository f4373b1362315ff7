# A Secret, because a camera's URL may hold a token.
apiVersion: v1
kind: Secret
metadata:
  {{- include "plumewatch.metadata" (list . "site") | nindent 2 }}
data:
  site.yaml: {{ include "plumewatch.site" . | b64enc | quote }}
