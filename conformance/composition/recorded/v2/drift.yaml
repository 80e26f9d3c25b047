# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part drift-<disk>:
      generateName: drift-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: drift}
      owners: {XNetwork drift: blocking controller}
      spec: {size: 1, values: {dropped: 2, kept: 1}}
    XNetwork drift:
      labels: {crossplane.io/composite: drift}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: drift}
        compositionRevisionRef: {name: drift-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs: [{apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: drift-<disk>}]
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  a composed resource is edited: {Part drift-<disk>: {spec: {values: {theirs: 3}}}}
  a composed resource is deleted: {Part drift-<disk>: {recreated: true, spec: {values: {theirs: null}}}}
  the template drops a field:
    Part drift-<disk>: {spec: {values: {dropped: null}}}
    XNetwork drift: {spec: {compositionRevisionRef: {name: drift-<revision 2>}}}
