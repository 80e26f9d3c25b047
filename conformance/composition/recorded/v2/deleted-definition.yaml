# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    CompositeResourceDefinition xdoomeds.cases.xplane-admin.dev:
      finalizers: {defined.apiextensions.crossplane.io: true}
      status:
        conditions: {Established: {reason: WatchingCompositeResource, status: 'True'}}
        controllers:
          compositeResourceClaimType: {apiVersion: '', kind: ''}
          compositeResourceType: {apiVersion: cases.xplane-admin.dev/v1, kind: XDoomed}
    Part deleted-definition-<disk>:
      generateName: deleted-definition-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: deleted-definition}
      owners: {XDoomed deleted-definition: blocking controller}
    XDoomed deleted-definition:
      labels: {crossplane.io/composite: deleted-definition}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: deleted-definition}
        compositionRevisionRef: {name: deleted-definition-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: deleted-definition-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the XRD is deleted:
    CompositeResourceDefinition xdoomeds.cases.xplane-admin.dev:
      deleting: true
      status: {conditions: {Established: {reason: TerminatingCompositeResource, status: 'False'}}}
    XDoomed deleted-definition:
      deleting: true
      finalizers: {cases.xplane-admin.dev/hold: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
  the XR is let go:
    CompositeResourceDefinition xdoomeds.cases.xplane-admin.dev: null
    Part deleted-definition-<disk>: null
    XDoomed deleted-definition: null
