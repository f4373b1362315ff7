"""A real kube-apiserver and etcd, on loopback. There is no node, so no pod ever runs."""

import json
import secrets
import ssl
from contextlib import contextmanager, suppress

import httpx2

from tests.stack.processes import Process, eventually, free_port, installed, listening
from tests.stack.servers import certificate


@contextmanager
def api_server(folder):
    """An HTTP client for the API, with Helm's way in at `.kubeconfig`."""
    programs, port, store_port = installed("kubernetes") / "bin", free_port(), free_port()
    store, peers = f"http://127.0.0.1:{store_port}", f"http://127.0.0.1:{free_port()}"
    etcd = [programs / "etcd", "--data-dir=etcd", f"--initial-cluster=default={peers}"]
    etcd += [f"--listen-client-urls={store}", f"--advertise-client-urls={store}"]
    etcd += [f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"]

    ca_file, key_file = certificate(folder)
    url, token = f"https://127.0.0.1:{port}", secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters")
    server = f"""--etcd-servers={store} --secure-port={port} --token-auth-file=tokens.csv
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --tls-cert-file={ca_file} --tls-private-key-file={key_file} --authorization-mode=RBAC
        --service-account-key-file={key_file} --service-account-signing-key-file={key_file}
        --service-account-issuer={url} --service-cluster-ip-range=10.96.0.0/24"""

    trust = ssl.create_default_context(cafile=ca_file)
    login = {"Authorization": f"Bearer {token}"}
    api = httpx2.Client(base_url=url, verify=trust, headers=login, timeout=60)
    api.kubeconfig = folder / "kubeconfig"
    api.kubeconfig.touch(0o600)
    api.kubeconfig.write_text(json.dumps(_kubeconfig(url, ca_file, token)))

    def ready():
        with suppress(httpx2.TransportError):
            return api.get("/readyz").is_success
        return False

    with (
        api,
        Process(etcd, folder / "etcd.log", lambda: listening(store_port)),
        Process([programs / "kube-apiserver", *server.split()], folder / "api.log", ready),
    ):
        _define_operator_kinds(api)
        yield api


def _kubeconfig(url, ca_file, token):
    cluster = {"server": url, "certificate-authority": str(ca_file)}
    return {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }


def _define_operator_kinds(api):
    """These take any fields: the Prometheus Operator's own schemas are not installed."""
    group = "monitoring.coreos.com"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for kind in ("ServiceMonitor", "PrometheusRule"):
        plural = f"{kind.lower()}s"
        spec = {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        }
        definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        api.post(path, json=definition).raise_for_status()

    def discovered():
        # Helm reads this form of discovery, which is the last to learn of a new kind.
        form = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
        text = api.get("/apis", headers={"Accept": form}).text
        return "servicemonitors" in text and "prometheusrules" in text

    eventually(discovered)
