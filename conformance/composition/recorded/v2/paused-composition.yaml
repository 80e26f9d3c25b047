# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part paused-composition-<disk>:
      generateName: paused-composition-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: paused-composition}
      owners: {XNetwork paused-composition: blocking controller}
      spec: {size: 1}
    XNetwork paused-composition:
      labels: {crossplane.io/composite: paused-composition}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: paused-composition}
        compositionRevisionRef: {name: paused-composition-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: paused-composition-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the Composition is paused and edited:
    Part paused-composition-<disk>: {spec: {size: 2}}
    XNetwork paused-composition: {spec: {compositionRevisionRef: {name: paused-composition-<revision 2>}}}
