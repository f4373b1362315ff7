#!/bin/bash
# Installs what tests/deploy runs into .cache/stack, with the servers of tests/stack.
# usage: install.sh PYTHON

install_kubernetes() {
  conda_forge "$1" kubernetes-helm=4.2 kubernetes-server=1.34 etcd=3 docker-compose=5
}

install_prometheus() {
  local apt=$scratch/prometheus
  local options=(-qq -o "Dir::State::Lists=$apt" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$1/bin" "$apt/partial"
  apt-get "${options[@]}" update
  # Newer releases have promtool in a package of its own.
  (cd "$apt" && apt-get "${options[@]}" download '?or(?exact-name(prometheus),?exact-name(promtool))')
  for package in "$apt"/*.deb; do dpkg-deb --extract "$package" "$apt/files"; done
  cp "$apt"/files/usr/bin/{prometheus,promtool} "$1/bin"
}

source "$(dirname "$0")/../stack/install.sh" "$1" prometheus kubernetes tools postgres triton kafka
