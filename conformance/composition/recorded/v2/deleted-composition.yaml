# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part deleted-composition-automatic-<disk>:
      generateName: deleted-composition-automatic-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: deleted-composition-automatic}
      owners: {XApp deleted-composition-automatic: blocking controller}
      spec: {size: 1}
    Part deleted-composition-manual-<disk>:
      generateName: deleted-composition-manual-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: deleted-composition-manual}
      owners: {XApp deleted-composition-manual: blocking controller}
      spec: {size: 1}
    XApp deleted-composition-automatic:
      labels: {crossplane.io/composite: deleted-composition-automatic}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: deleted-composition}
        compositionRevisionRef: {name: deleted-composition-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: deleted-composition-automatic-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XApp deleted-composition-manual:
      labels: {crossplane.io/composite: deleted-composition-manual}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: deleted-composition}
        compositionRevisionRef: {name: deleted-composition-<revision 1>}
        compositionUpdatePolicy: Manual
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: deleted-composition-manual-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the Composition goes without its revision:
    XApp deleted-composition-automatic:
      status:
        conditions:
          Synced:
            message: 'cannot fetch Composition: cannot get Composition: Composition.apiextensions.crossplane.io "deleted-composition" not found'
            reason: ReconcileError
            status: 'False'
