{{- if .Values.trial.enabled }}
{{- $name := include "plumewatch.name" (list . "trial") }}
{{- $earlier := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "plumewatch.metadata" (list . "trial") | nindent 2 }}
  # The volumes outlive an uninstall, and so must the passwords that open them.
  annotations: {helm.sh/resource-policy: keep}
data:
  {{- range list "POSTGRES_PASSWORD" "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
  {{ . }}: {{ get $earlier . | default (randAlphaNum 32 | b64enc) | quote }}
  {{- end }}
{{- end }}
