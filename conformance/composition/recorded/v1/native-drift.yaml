# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-drift-<disk>:
      generateName: native-drift-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-drift
      owners: {XNetwork native-drift: blocking controller}
      spec: {size: 1, values: {dropped: 2, kept: 1}}
    XNetwork native-drift:
      labels: {crossplane.io/composite: native-drift}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-drift}
        compositionRevisionRef: {name: native-drift-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: native-drift-<disk>}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  a composed resource is edited: {Part native-drift-<disk>: {spec: {values: {theirs: 3}}}}
  a composed resource is deleted: {Part native-drift-<disk>: {recreated: true, spec: {values: {theirs: null}}}}
  the template drops a field:
    XNetwork native-drift: {spec: {compositionRevisionRef: {name: native-drift-<revision 2>}}}
