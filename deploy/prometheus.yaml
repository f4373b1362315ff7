global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yaml]

scrape_configs:
  - job_name: plumewatch-ingest
    static_configs: [{targets: ["ingest:8080"]}]
  - job_name: plumewatch-tube-builder
    static_configs: [{targets: ["tube-builder:8080"]}]
  - job_name: plumewatch-quadtree
    static_configs: [{targets: ["quadtree:8080"]}]
  - job_name: plumewatch-alarm-manager
    static_configs: [{targets: ["alarm-manager:8080"]}]
  - job_name: plumewatch-triton
    static_configs: [{targets: ["triton:8002"]}]
