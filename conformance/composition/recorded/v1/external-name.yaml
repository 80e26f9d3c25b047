# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    App cases/external-name:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: external-name}
        compositionRevisionRef: {name: external-name-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: external-name-<xr>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part external-name-<xr>-<disk>:
      generateName: external-name-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: external-name
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: external-name-<xr>
      owners: {XApp external-name-<xr>: blocking controller}
    XApp external-name-<xr>:
      labels:
        crossplane.io/claim-name: external-name
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: external-name-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: external-name
          namespace: cases
        compositionRef: {name: external-name}
        compositionRevisionRef: {name: external-name-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: external-name-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the claim gets an external name:
    App cases/external-name: {annotations: {crossplane.io/external-name: from-the-claim}}
    XApp external-name-<xr>: {annotations: {crossplane.io/external-name: from-the-claim}}
  the claim's is changed: {}
  the XR's is changed:
    App cases/external-name: {annotations: {crossplane.io/external-name: from-the-xr}}
    XApp external-name-<xr>: {annotations: {crossplane.io/external-name: from-the-xr}}
