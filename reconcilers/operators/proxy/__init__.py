"""The Kubernetes API as a program that an operator runs, such as Helm or Ansible, gets it."""

from reconcilers.operators.proxy.kube_proxy import KubeProxy

__all__ = ["KubeProxy"]
