"""What stands behind the pytest plug-in. docs/testing.md names the parts that are public."""
