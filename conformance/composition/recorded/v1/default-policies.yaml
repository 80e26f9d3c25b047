# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part default-policies-<xr>-<disk>:
      generateName: default-policies-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: default-policies
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-policies-<xr>
      owners: {XPinned default-policies-<xr>: blocking controller}
      spec: {size: 1}
    Pinned cases/default-policies:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Foreground
        compositionRef: {name: default-policies}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XPinned, name: default-policies-<xr>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XPinned default-policies-<xr>:
      labels:
        crossplane.io/claim-name: default-policies
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-policies-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Pinned
          name: default-policies
          namespace: cases
        compositionRef: {name: default-policies}
        compositionRevisionRef: {name: default-policies-<revision 1>}
        compositionUpdatePolicy: Manual
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: default-policies-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the Composition is edited: {}
  the claim names the new revision:
    Part default-policies-<xr>-<disk>: {spec: {size: 2}}
    Pinned cases/default-policies: {spec: {compositionRevisionRef: {name: default-policies-<revision 2>}}}
    XPinned default-policies-<xr>: {spec: {compositionRevisionRef: {name: default-policies-<revision 2>}}}
  the claim becomes automatic:
    Part default-policies-<xr>-<disk>: {spec: {size: 3}}
    Pinned cases/default-policies:
      spec:
        compositionRevisionRef: {name: default-policies-<revision 3>}
        compositionUpdatePolicy: Automatic
    XPinned default-policies-<xr>:
      spec:
        compositionRevisionRef: {name: default-policies-<revision 3>}
        compositionUpdatePolicy: Automatic
