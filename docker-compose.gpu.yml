# Runs Triton on an NVIDIA GPU:
#   docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build --detach
services:
  stage-models:
    # TENSORRT is off, FP32 or FP16.
    command: [stage-models, /models, "--tensorrt=${TENSORRT:-off}"]

  triton:
    shm_size: 1gb
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
