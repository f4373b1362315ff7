{{/* A trial server and its Service. Takes root, part, user, port, container and, maybe, disk. */}}
{{- define "plumewatch.trialServer" -}}
{{- $part := list .root .part }}
apiVersion: v1
kind: Service
metadata:
  {{- include "plumewatch.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "plumewatch.selector" $part | nindent 4 }}
  ports:
    - {name: main, port: {{ .port }}, targetPort: main}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "plumewatch.metadata" $part | nindent 2 }}
spec:
  serviceName: {{ include "plumewatch.name" $part }}
  selector:
    matchLabels:
      {{- include "plumewatch.selector" $part | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plumewatch.selector" $part | nindent 8 }}
    spec:
      {{- include "plumewatch.pod" (list .root .user) | nindent 6 }}
      containers:
        - name: {{ .part }}
          {{- include .container .root | nindent 10 }}
          ports:
            - {name: main, containerPort: {{ .port }}}
          readinessProbe:
            tcpSocket: {port: main}
          {{- include "plumewatch.restricted" false | nindent 10 }}
  {{- with .disk }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.root.Values.trial.storageClassName }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests: {storage: {{ . }}}
  {{- end }}
{{- end }}
