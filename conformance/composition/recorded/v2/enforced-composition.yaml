# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Forced cases/enforced-composition-claim:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: enforced-composition-only}
        compositionRevisionRef: {name: enforced-composition-only-<revision 1>}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XForced
          name: enforced-composition-claim-<xr>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Part enforced-composition-alone-<disk>:
      generateName: enforced-composition-alone-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: enforced-composition-alone}
      owners: {XForced enforced-composition-alone: blocking controller}
      spec: {size: 1}
    Part enforced-composition-claim-<xr>-<disk>:
      generateName: enforced-composition-claim-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: enforced-composition-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: enforced-composition-claim-<xr>
      owners: {XForced enforced-composition-claim-<xr>: blocking controller}
      spec: {size: 1}
    XForced enforced-composition-alone:
      labels: {crossplane.io/composite: enforced-composition-alone}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: enforced-composition-only}
        compositionRevisionRef: {name: enforced-composition-only-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: enforced-composition-alone-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XForced enforced-composition-claim-<xr>:
      labels:
        crossplane.io/claim-name: enforced-composition-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: enforced-composition-claim-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Forced
          name: enforced-composition-claim
          namespace: cases
        compositionRef: {name: enforced-composition-only}
        compositionRevisionRef: {name: enforced-composition-only-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: enforced-composition-claim-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
