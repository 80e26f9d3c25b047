# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part integer-check-<disk>:
      generateName: integer-check-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: integer-check}
      owners: {XNetwork integer-check: blocking controller}
      spec: {size: 3}
    XNetwork integer-check:
      labels: {crossplane.io/composite: integer-check}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: integer-check}
        compositionRevisionRef: {name: integer-check-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: integer-check-<disk>}
        values: {}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
