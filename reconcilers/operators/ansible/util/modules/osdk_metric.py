"""Lets Ansible resolve the name. The action of the same name does the work."""
