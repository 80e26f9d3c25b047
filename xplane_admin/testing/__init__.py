"""The implementation of the pytest plug-in. docs/extending/testing.md names the public parts."""
