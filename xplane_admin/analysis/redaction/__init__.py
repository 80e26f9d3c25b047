"""Removing secret values from objects and text before they are stored."""
