{{- $triton := .Values.triton }}
{{- $resources := deepCopy $triton.resources }}
{{- if $triton.gpus }}
{{- $resources = merge (dict "limits" (dict "nvidia.com/gpu" $triton.gpus)) $resources }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plumewatch.metadata" (list . "triton") | nindent 2 }}
spec:
  {{- if not $triton.autoscaling.enabled }}
  replicas: {{ $triton.replicas }}
  {{- end }}
  # Keeps the last old replica for its callers while the new ones start.
  minReadySeconds: 60
  progressDeadlineSeconds: 1800
  strategy:
    rollingUpdate:
      maxSurge: 1
      # There may be no spare GPU for a new replica until an old one has gone.
      maxUnavailable: {{ if $triton.gpus }}1{{ else }}0{{ end }}
  selector:
    matchLabels:
      {{- include "plumewatch.selector" (list . "triton") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plumewatch.selector" (list . "triton") | nindent 8 }}
        plumewatch/bundle: {{ include "plumewatch.bundle" . | quote }}
    spec:
      {{- include "plumewatch.pod" (list . 1000) | nindent 6 }}
      {{- include "plumewatch.placement" (list . "triton" $triton) | nindent 6 }}
      initContainers:
        {{- include "plumewatch.stageModels" (list . $triton.tensorrt) | nindent 8 }}
      containers:
        - name: triton
          image: {{ $triton.image | quote }}
          args:
            - tritonserver
            - --model-repository=/models
            - --model-control-mode=none
            - --disable-auto-complete-config
            - --http-port=8000
            - --grpc-port=8001
            - --metrics-port=8002
            # A gRPC caller looks for new replicas only when a connection closes.
            - --grpc-max-connection-age=60000
            - --exit-timeout-secs=20
            # Else each model starts a thread for each of the node's cores.
            - --backend-config=onnxruntime,enable-global-threadpool=1
            - --backend-config=onnxruntime,intra_op_thread_count={{ $triton.threads }}
            {{- if not $triton.gpus }}
            - --allow-gpu-metrics=false
            {{- end }}
          env:
            - {name: HOME, value: /tmp}
            - {name: ORT_DISABLE_TELEMETRY, value: "1"}
            {{- if not $triton.gpus }}
            # The image would otherwise take every GPU of a node that has some.
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
            {{- end }}
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          startupProbe:
            httpGet: {path: /v2/health/ready, port: http}
            periodSeconds: 5
            failureThreshold: 240
          readinessProbe:
            httpGet: {path: /v2/health/ready, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /v2/health/live, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson $resources }}
          {{- include "plumewatch.restricted" true | nindent 10 }}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: models, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: shared-memory
          emptyDir: {medium: Memory, sizeLimit: {{ $triton.sharedMemory }}}
        {{- include "plumewatch.extraVolumes" .Values.volumes | nindent 8 }}
