apiVersion: 1
providers:
  - name: Plumewatch
    folder: Plumewatch
    type: file
    options:
      path: /etc/grafana/plumewatch
