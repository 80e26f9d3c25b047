"""What stands behind the pytest plug-in. docs/extending/testing.md names the public parts."""
