# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    App cases/held-claim:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: held-claim}
        compositionRevisionRef: {name: held-claim-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: held-claim-<xr>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part held-claim-<xr>-<disk>:
      generateName: held-claim-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: held-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: held-claim-<xr>
      owners: {XApp held-claim-<xr>: blocking controller}
    XApp held-claim-<xr>:
      labels:
        crossplane.io/claim-name: held-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: held-claim-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: held-claim
          namespace: cases
        compositionRef: {name: held-claim}
        compositionRevisionRef: {name: held-claim-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: held-claim-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  other finalizers hold the claim and the XR:
    App cases/held-claim:
      deleting: true
      finalizers: {cases.xplane-admin.dev/hold: true, finalizer.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
    XApp held-claim-<xr>:
      deleting: true
      finalizers: {cases.xplane-admin.dev/hold: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
  both are let go: {App cases/held-claim: null, Part held-claim-<xr>-<disk>: null, XApp held-claim-<xr>: null}
