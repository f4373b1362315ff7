apiVersion: v2
name: plumewatch
description: Open wildfire detection for camera networks and aerial images
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
