# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  a claim chooses its XR's name:
    App cases/binding-first:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: binding}
        compositionRevisionRef: {name: binding-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: binding-chosen}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part binding-chosen-<disk>:
      generateName: binding-chosen-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: binding-first
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: binding-chosen
      owners: {XApp binding-chosen: blocking controller}
    XApp binding-chosen:
      labels:
        crossplane.io/claim-name: binding-first
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: binding-chosen
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: binding-first
          namespace: cases
        compositionRef: {name: binding}
        compositionRevisionRef: {name: binding-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: binding-chosen-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  another claim names that XR:
    App cases/binding-second:
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: binding}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: binding-chosen}
      status:
        conditions:
          Synced:
            message: 'refusing to operate on composite resource "binding-chosen" that is not bound to this claim: bound to claim "binding-first"'
            reason: ReconcileError
            status: 'False'
  a claim names an XR that has none:
    App cases/binding-third:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: binding}
        compositionRevisionRef: {name: binding-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: binding-free}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part binding-free-<disk>:
      generateName: binding-free-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: binding-third
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: binding-free
      owners: {XApp binding-free: blocking controller}
    XApp binding-free:
      labels:
        crossplane.io/claim-name: binding-third
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: binding-free
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: binding-third
          namespace: cases
        compositionRef: {name: binding}
        compositionRevisionRef: {name: binding-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: binding-free-<disk>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    App cases/binding-second: null
