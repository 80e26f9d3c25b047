# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  the source is missing:
    Part required-patch-back-<disk>:
      generateName: required-patch-back-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: required-patch-back}
      owners: {XNetwork required-patch-back: blocking controller}
    XNetwork required-patch-back:
      labels: {crossplane.io/composite: required-patch-back}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: required-patch-back}
        compositionRevisionRef: {name: required-patch-back-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: required-patch-back-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the source is set:
    Part required-patch-back-<disk>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: disk-1}}
    XNetwork required-patch-back: {status: {id: disk-1}}
