{{- $secretFolders := include "plumewatch.secretFolders" . | fromYaml }}
{{- $scheme := empty .Values.access.tlsSecret | ternary "HTTP" "HTTPS" }}
{{- $siteSecrets := dict "ingest" .Values.cameraSecret "alarm-manager" .Values.receiverSecret }}
{{- range $service, $values := .Values.services }}
{{- $readsSite := hasKey $siteSecrets $service }}
{{- $callsTriton := has $service (list "tube-builder" "quadtree") }}
{{- $fetchesModels := and $.Values.models.url (ne $service "ingest") }}
{{- $volumes := merge (dict) ($values.volumes | default dict) $.Values.volumes }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plumewatch.metadata" (list $ $service) | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  progressDeadlineSeconds: 1800
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "plumewatch.selector" (list $ $service) | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plumewatch.selector" (list $ $service) | nindent 8 }}
      {{- if $readsSite }}
      annotations:
        checksum/site: {{ include "plumewatch.site" $ | sha256sum | quote }}
      {{- end }}
    spec:
      {{- include "plumewatch.pod" (list $ 1000) | nindent 6 }}
      {{- include "plumewatch.placement" (list $ $service $values) | nindent 6 }}
      terminationGracePeriodSeconds: 40
      {{- if or $fetchesModels $callsTriton }}
      initContainers:
        {{- if $fetchesModels }}
        {{- include "plumewatch.stageModels" (list $ "off") | nindent 8 }}
        {{- end }}
        {{- if $callsTriton }}
        # A replica that started before its Triton would take partitions from ones that work.
        # The name has an address only while a Triton is ready.
        - name: wait-for-triton
          image: {{ $.Values.image | quote }}
          command: [sh, -c, 'until getent ahosts "$0"; do sleep 2; done']
          args: [{{ include "plumewatch.tritonHost" $ }}]
          {{- include "plumewatch.briefly" . | nindent 10 }}
        {{- end }}
      {{- end }}
      containers:
        - name: {{ $service }}
          image: {{ $.Values.image | quote }}
          args: [serve, {{ $service }}, --host=0.0.0.0, --http-port=8080, --grpc-port=50051]
          env:
            {{- include "plumewatch.serviceEnv" (list $ $service) | nindent 12 }}
          {{- with get $siteSecrets $service }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 50051}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet:
              {{- /* Operators need the console most while Kafka or S3 is down. */}}
              path: /readyz{{ if eq $service "alarm-manager" }}?only=records{{ end }}
              port: http
              scheme: {{ $scheme }}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          # Calls go on arriving for a moment after a pod has left its Service.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson $values.resources }}
          {{- include "plumewatch.restricted" true | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if eq $service "ingest" }}
            - {name: spool, mountPath: /data}
            {{- end }}
            {{- if $readsSite }}
            - {name: site, mountPath: /etc/plumewatch/site.yaml, subPath: site.yaml, readOnly: true}
            {{- end }}
            {{- if $fetchesModels }}
            - {name: models, mountPath: /models, readOnly: true}
            {{- end }}
            {{- range $folder, $_ := $secretFolders }}
            - {name: {{ $folder }}, mountPath: /secrets/{{ $folder }}, readOnly: true}
            {{- end }}
            {{- include "plumewatch.extraMounts" $volumes | nindent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if eq $service "ingest" }}
        - {name: spool, emptyDir: {}}
        {{- end }}
        {{- if $readsSite }}
        - name: site
          secret: {secretName: {{ include "plumewatch.name" (list $ "site") }}}
        {{- end }}
        {{- if $fetchesModels }}
        - {name: models, emptyDir: {}}
        {{- end }}
        {{- range $folder, $secret := $secretFolders }}
        - name: {{ $folder }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
        {{- end }}
        {{- include "plumewatch.extraVolumes" $volumes | nindent 8 }}
{{- end }}
