"""Operator SDK's watches files, which name a chart, a role or a playbook for each kind."""
