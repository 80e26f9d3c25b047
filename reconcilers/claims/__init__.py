"""Classic claims and classes. The claims that an XRD offers are in `composition.claim`."""
