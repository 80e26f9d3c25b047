# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  tried:
    API server:
      a namespaced XRD with a claim: refused with 422
      a namespaced XRD with Secret keys: refused with 422
      an XRD with a capital in its singular: refused with 422
      an XRD with no referenceable version: accepted
      an XRD whose kind is changed: refused with 422
      an XRD whose scope is changed: refused with 422
      a Composition whose type is changed: refused with 422
      a Composition with no steps: refused with 422
      a Composition with two steps of one name: refused with 500
      an XR with a long name: refused with 422
      an XR with an unknown update policy: refused with 422
