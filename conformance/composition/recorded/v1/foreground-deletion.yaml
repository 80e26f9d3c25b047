# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    App cases/foreground-deletion:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Foreground
        compositionRef: {name: foreground-deletion}
        compositionRevisionRef: {name: foreground-deletion-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: foreground-deletion-<xr>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part foreground-deletion-<xr>-<disk>:
      generateName: foreground-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: foreground-deletion-<xr>
      owners: {XApp foreground-deletion-<xr>: blocking controller}
    Part foreground-deletion-<xr>-<route>:
      generateName: foreground-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: route}
      labels:
        crossplane.io/claim-name: foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: foreground-deletion-<xr>
      finalizers: {cases.xplane-admin.dev/hold: true}
      owners: {XNetwork foreground-deletion-<xr>-<network>: blocking controller}
    XApp foreground-deletion-<xr>:
      labels:
        crossplane.io/claim-name: foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: foreground-deletion-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: foreground-deletion
          namespace: cases
        compositionRef: {name: foreground-deletion}
        compositionRevisionRef: {name: foreground-deletion-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: cases.xplane-admin.dev/v1
          kind: XNetwork
          name: foreground-deletion-<xr>-<network>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: foreground-deletion-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XNetwork foreground-deletion-<xr>-<network>:
      generateName: foreground-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: network}
      labels:
        crossplane.io/claim-name: foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: foreground-deletion-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp foreground-deletion-<xr>: blocking controller}
      spec:
        compositionRef: {name: foreground-deletion-network}
        compositionRevisionRef: {name: foreground-deletion-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: foreground-deletion-<xr>-<route>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the claim is deleted:
    App cases/foreground-deletion: {deleting: true, status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}}
    Part foreground-deletion-<xr>-<route>: {deleting: true, labels: null}
    XApp foreground-deletion-<xr>:
      deleting: true
      finalizers: {foregroundDeletion: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
    XNetwork foreground-deletion-<xr>-<network>:
      deleting: true
      finalizers: {foregroundDeletion: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
    Part foreground-deletion-<xr>-<disk>: null
  the provider lets go:
    App cases/foreground-deletion: null
    Part foreground-deletion-<xr>-<route>: null
    XApp foreground-deletion-<xr>: null
    XNetwork foreground-deletion-<xr>-<network>: null
