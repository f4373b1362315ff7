#!/bin/bash
# Generates plumewatch/v1 from the protos. usage: generate.sh BIN_FOLDER OUT_FOLDER
set -euo pipefail
protos=$(dirname "$0")
protoc=("$1/python" -m grpc_tools.protoc "-I$protos")
"${protoc[@]}" --python_out="$2" --pyi_out="$2" "$protos"/plumewatch/v1/*.proto
"${protoc[@]}" --grpc_python_out="$2" --mypy_grpc_out="quiet,only_sync:$2" \
  --plugin=protoc-gen-mypy_grpc="$1/protoc-gen-mypy_grpc" \
  $(grep --files-with-matches '^service ' "$protos"/plumewatch/v1/*.proto)
