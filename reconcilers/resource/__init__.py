"""Kubernetes objects as plain data: kinds, keys, conditions, metadata, field paths and CRDs."""
