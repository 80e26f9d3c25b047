# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    App cases/pause:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: pause}
        compositionRevisionRef: {name: pause-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: pause-<xr>}
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part pause-<xr>-<disk>:
      generateName: pause-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: pause
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: pause-<xr>
      owners: {XApp pause-<xr>: blocking controller}
      spec: {size: 1}
    XApp pause-<xr>:
      labels:
        crossplane.io/claim-name: pause
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: pause-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef: {apiVersion: cases.xplane-admin.dev/v1, kind: App, name: pause, namespace: cases}
        compositionRef: {name: pause}
        compositionRevisionRef: {name: pause-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs: [{apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: pause-<xr>-<disk>}]
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the claim is paused and edited:
    App cases/pause:
      annotations: {crossplane.io/paused: 'true'}
      spec: {size: 2}
      status:
        conditions:
          Synced:
            message: Reconciliation (including deletion) is paused via the pause annotation
            reason: ReconcilePaused
            status: 'False'
  the XR is paused:
    XApp pause-<xr>:
      annotations: {crossplane.io/paused: 'true'}
      status:
        conditions:
          Synced:
            message: Reconciliation (including deletion) is paused via the pause annotation
            reason: ReconcilePaused
            status: 'False'
  the claim is resumed:
    App cases/pause:
      status: {conditions: {Synced: {reason: ReconcileSuccess, status: 'True', message: null}}}
      annotations: null
    XApp pause-<xr>: {spec: {size: 2}}
  the XR is resumed:
    Part pause-<xr>-<disk>: {spec: {size: 2}}
    XApp pause-<xr>:
      status: {conditions: {Synced: {reason: ReconcileSuccess, status: 'True', message: null}}}
      annotations: null
  the claim of a paused XR is deleted:
    XApp pause-<xr>:
      deleting: true
      annotations: {crossplane.io/paused: 'true'}
      status:
        conditions:
          Synced:
            message: Reconciliation (including deletion) is paused via the pause annotation
            reason: ReconcilePaused
            status: 'False'
      labels: null
    App cases/pause: null
  the deleted XR is resumed: {Part pause-<xr>-<disk>: null, XApp pause-<xr>: null}
