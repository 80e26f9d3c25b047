# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    App cases/missing-composition:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: missing-composition}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: missing-composition-<xr>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready:
            message: Claim is waiting for composite resource to become Ready
            reason: Waiting
            status: 'False'
    XApp missing-composition-<xr>:
      labels: {crossplane.io/claim-name: missing-composition, crossplane.io/claim-namespace: cases}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: missing-composition
          namespace: cases
        compositionRef: {name: missing-composition}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot fetch Composition: cannot get Composition: Composition.apiextensions.crossplane.io "missing-composition" not found'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XApp missing-composition-mismatched:
      labels: {crossplane.io/composite: missing-composition-mismatched}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: missing-composition-for-another-kind}
        compositionRevisionRef: {name: missing-composition-for-another-kind-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot configure composite resource: referenced composition is not compatible with this composite resource'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XApp missing-composition-unmatched:
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionSelector: {matchLabels: {tier: none}}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot select Composition: no compatible Compositions found'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the missing one is created:
    App cases/missing-composition:
      spec: {compositionRevisionRef: {name: missing-composition-<revision 1>}}
      status: {conditions: {Ready: {reason: Available, status: 'True', message: null}}}
    Part missing-composition-<xr>-<good>:
      generateName: missing-composition-<xr>-
      annotations: {crossplane.io/composition-resource-name: good}
      labels:
        crossplane.io/claim-name: missing-composition
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: missing-composition-<xr>
      owners: {XApp missing-composition-<xr>: blocking controller}
      spec: {values: {region: north}}
    XApp missing-composition-<xr>:
      labels: {crossplane.io/composite: missing-composition-<xr>}
      spec:
        compositionRevisionRef: {name: missing-composition-<revision 1>}
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: missing-composition-<xr>-<good>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True'}
