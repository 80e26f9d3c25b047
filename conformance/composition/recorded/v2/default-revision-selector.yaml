# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part default-revision-selector-<xr>-<disk>:
      generateName: default-revision-selector-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: default-revision-selector
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-revision-selector-<xr>
      owners: {XStable default-revision-selector-<xr>: blocking controller}
      spec: {size: 1}
    Stable cases/default-revision-selector:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: default-revision-selector}
        compositionRevisionRef: {name: default-revision-selector-<revision 1>}
        compositionRevisionSelector: {matchLabels: {channel: stable}}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XStable
          name: default-revision-selector-<xr>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XStable default-revision-selector-<xr>:
      labels:
        crossplane.io/claim-name: default-revision-selector
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-revision-selector-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Stable
          name: default-revision-selector
          namespace: cases
        compositionRef: {name: default-revision-selector}
        compositionRevisionRef: {name: default-revision-selector-<revision 1>}
        compositionRevisionSelector: {matchLabels: {channel: stable}}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: default-revision-selector-<xr>-<disk>
      status:
        conditions:
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  another stable revision appears:
    Part default-revision-selector-<xr>-<disk>: {spec: {size: 3}}
    Stable cases/default-revision-selector: {spec: {compositionRevisionRef: {name: default-revision-selector-<revision 3>}}}
    XStable default-revision-selector-<xr>: {spec: {compositionRevisionRef: {name: default-revision-selector-<revision 3>}}}
