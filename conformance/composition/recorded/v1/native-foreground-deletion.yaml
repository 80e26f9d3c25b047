# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    App cases/native-foreground-deletion:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Foreground
        compositionRef: {name: native-foreground-deletion}
        compositionRevisionRef: {name: native-foreground-deletion-<revision 1>}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XApp
          name: native-foreground-deletion-<xr>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part native-foreground-deletion-<xr>-<disk>:
      generateName: native-foreground-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: native-foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-foreground-deletion-<xr>
      owners: {XApp native-foreground-deletion-<xr>: blocking controller}
    Part native-foreground-deletion-<xr>-<route>:
      generateName: native-foreground-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: route}
      labels:
        crossplane.io/claim-name: native-foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-foreground-deletion-<xr>
      finalizers: {cases.xplane-admin.dev/hold: true}
      owners: {XNetwork native-foreground-deletion-<xr>-<network>: blocking controller}
    XApp native-foreground-deletion-<xr>:
      labels:
        crossplane.io/claim-name: native-foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-foreground-deletion-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: native-foreground-deletion
          namespace: cases
        compositionRef: {name: native-foreground-deletion}
        compositionRevisionRef: {name: native-foreground-deletion-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: cases.xplane-admin.dev/v1
          kind: XNetwork
          name: native-foreground-deletion-<xr>-<network>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-foreground-deletion-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XNetwork native-foreground-deletion-<xr>-<network>:
      generateName: native-foreground-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: network}
      labels:
        crossplane.io/claim-name: native-foreground-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-foreground-deletion-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp native-foreground-deletion-<xr>: blocking controller}
      spec:
        compositionRef: {name: native-foreground-deletion-network}
        compositionRevisionRef: {name: native-foreground-deletion-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-foreground-deletion-<xr>-<route>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the claim is deleted:
    App cases/native-foreground-deletion: {deleting: true, status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}}
    Part native-foreground-deletion-<xr>-<route>: {deleting: true, labels: null}
    XApp native-foreground-deletion-<xr>:
      deleting: true
      finalizers: {foregroundDeletion: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
    XNetwork native-foreground-deletion-<xr>-<network>:
      deleting: true
      finalizers: {foregroundDeletion: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
    Part native-foreground-deletion-<xr>-<disk>: null
  the provider lets go:
    App cases/native-foreground-deletion: null
    Part native-foreground-deletion-<xr>-<route>: null
    XApp native-foreground-deletion-<xr>: null
    XNetwork native-foreground-deletion-<xr>-<network>: null
