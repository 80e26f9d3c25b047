# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  there is no Composition:
    Loner cases/only-composition:
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec: {region: north}
      status:
        conditions:
          Synced:
            message: 'cannot select Composition: no compatible Compositions found'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  one is created:
    LocalPart cases/only-composition-<disk>:
      generateName: only-composition-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: only-composition}
      owners: {Loner only-composition: blocking controller}
    Loner cases/only-composition:
      labels: {crossplane.io/composite: only-composition}
      spec:
        crossplane:
          compositionRef: {name: only-composition}
          compositionRevisionRef: {name: only-composition-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: only-composition-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True'}
