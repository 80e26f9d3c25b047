"""Operators that run a playbook or a role. See docs/extending/ansible-operators.md.

Ansible runs only in child processes. The plug-ins under `util/` are files that it loads there.
"""

from reconcilers.operators.ansible.checking import check
from reconcilers.operators.ansible.operator import ansible_operator

__all__ = ["ansible_operator", "check"]
