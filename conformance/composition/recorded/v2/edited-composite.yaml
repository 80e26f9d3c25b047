# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    App cases/edited-composite:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: edited-composite}
        compositionRevisionRef: {name: edited-composite-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: edited-composite-<xr>}
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part edited-composite-<xr>-<disk>:
      generateName: edited-composite-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: edited-composite
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: edited-composite-<xr>
      owners: {XApp edited-composite-<xr>: blocking controller}
      spec: {size: 1}
    XApp edited-composite-<xr>:
      labels:
        crossplane.io/claim-name: edited-composite
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: edited-composite-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: edited-composite
          namespace: cases
        compositionRef: {name: edited-composite}
        compositionRevisionRef: {name: edited-composite-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: edited-composite-<xr>-<disk>
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the XR is edited behind the claim: {XApp edited-composite-<xr>: {spec: {values: {own: true}}}}
  the XR is deleted behind the claim:
    Part edited-composite-<xr>-<disk>: {recreated: true}
    XApp edited-composite-<xr>: {recreated: true, spec: {values: null}}
