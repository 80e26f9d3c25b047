# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    App cases/background-deletion:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: background-deletion}
        compositionRevisionRef: {name: background-deletion-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: background-deletion-<xr>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part background-deletion-<xr>-<disk>:
      generateName: background-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: background-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: background-deletion-<xr>
      owners: {XApp background-deletion-<xr>: blocking controller}
    Part background-deletion-<xr>-<route>:
      generateName: background-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: route}
      labels:
        crossplane.io/claim-name: background-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: background-deletion-<xr>
      finalizers: {cases.xplane-admin.dev/hold: true}
      owners: {XNetwork background-deletion-<xr>-<network>: blocking controller}
    XApp background-deletion-<xr>:
      labels:
        crossplane.io/claim-name: background-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: background-deletion-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: background-deletion
          namespace: cases
        compositionRef: {name: background-deletion}
        compositionRevisionRef: {name: background-deletion-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: cases.xplane-admin.dev/v1
          kind: XNetwork
          name: background-deletion-<xr>-<network>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: background-deletion-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork background-deletion-<xr>-<network>:
      generateName: background-deletion-<xr>-
      annotations: {crossplane.io/composition-resource-name: network}
      labels:
        crossplane.io/claim-name: background-deletion
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: background-deletion-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp background-deletion-<xr>: blocking controller}
      spec:
        compositionRef: {name: background-deletion-network}
        compositionRevisionRef: {name: background-deletion-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: background-deletion-<xr>-<route>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the claim is deleted:
    Part background-deletion-<xr>-<route>: {deleting: true, labels: null}
    App cases/background-deletion: null
    Part background-deletion-<xr>-<disk>: null
    XApp background-deletion-<xr>: null
    XNetwork background-deletion-<xr>-<network>: null
  the provider lets go: {Part background-deletion-<xr>-<route>: null}
