"""Operators that keep a Helm release for each object. See docs/extending/helm-operators.md."""

from reconcilers.operators.helm.operator import check, helm_operator, rules

__all__ = ["check", "helm_operator", "rules"]
