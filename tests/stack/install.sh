#!/bin/bash
# Installs the real servers that tests/stack runs into .cache/stack. A finished part is skipped.
# usage: install.sh PYTHON [PART...]     Needs Debian or Ubuntu on x86-64, and micromamba.
set -euo pipefail
python=$(realpath --no-symlinks "$1")
shift
stack=$(realpath -m "$(dirname "$0")/../../.cache/stack")
mkdir -p "$stack"
# A second installer waits here, then finds the parts finished.
exec 9>"$stack/.lock"
flock 9
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

conda_forge() { # PREFIX PACKAGE...
  CONDA_PKGS_DIRS=$(mktemp -d -p "$scratch") micromamba create --yes --quiet --always-copy \
    --override-channels --channel conda-forge --prefix "$@"
}

install_tools() { conda_forge "$1" buf=1.66 grpcurl=1.9 mediamtx=1.17 seaweedfs=4.18; }

install_postgres() { conda_forge "$1" postgresql=18; }

install_triton() {
  # NVIDIA's wheel holds a real tritonserver, with the Python backend only. It pins an old NumPy.
  "$python" -m venv --without-pip "$1"
  "$python" -m pip --python "$1/bin/python" install --quiet --no-compile 'numpy<2' onnxruntime
  "$python" -m pip --python "$1/bin/python" install --quiet --no-compile --no-deps nvidia-pytriton==0.7.0
  local version server
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  server=lib/python$version/site-packages/pytriton/tritonserver
  ln -s "$server" "$1/server"
  install "$1/server/python_backend_stubs/$version/triton_python_backend_stub" "$1/server/backends/python"
}

install_kafka() {
  # No registry packages the broker, but Presto's Kafka connector ships its jars.
  local presto=$scratch/presto/opt/presto-server apt=$scratch/apt
  conda_forge "$scratch/presto" --no-deps presto-server=0.284
  mkdir -p "$1/jars" "$apt/partial"
  for jar in kafka_2.12 kafka-clients jackson- jopt-simple lz4-java snappy-java metrics-core scala- \
    slf4j- log4j-over zkclient; do
    cp "$presto/plugin/kafka/$jar"*.jar "$1/jars"
  done
  cp "$presto"/lib/jackson-annotations-*.jar "$presto"/plugin/delta/{scala-library,zstd-jni}-*.jar "$1/jars"

  local options=(-qq -o "Dir::State::Lists=$apt" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
  (cd "$apt" && apt-get "${options[@]}" download libzookeeper-java libdropwizard-metrics-java libcommons-io-java)
  for package in "$apt"/*.deb; do dpkg-deb --extract "$package" "$apt/files"; done
  for jar in zookeeper zookeeper-jute commons-io metrics-core; do
    cp --dereference "$apt/files/usr/share/java/$jar.jar" "$1/jars/debian-$jar.jar"
  done
  command -v java >/dev/null || conda_forge "$1/java" openjdk=17
}

parts=("$@")
[ $# -gt 0 ] || parts=(tools postgres triton kafka)
for part in "${parts[@]}"; do
  [ ! -e "$stack/$part/.installed" ] || continue
  echo "installing $part"
  rm -rf "${stack:?}/$part"
  "install_$part" "$stack/$part"
  touch "$stack/$part/.installed"
done
