"""Usages: an object cannot be deleted while another needs it."""
