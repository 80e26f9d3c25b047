# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part removed-template-<disk>:
      generateName: removed-template-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: removed-template}
      owners: {XApp removed-template: blocking controller}
    Part removed-template-<kept>:
      generateName: removed-template-
      annotations: {crossplane.io/composition-resource-name: kept}
      labels: {crossplane.io/composite: removed-template}
      owners: {XApp removed-template: blocking controller}
    Part removed-template-<route>:
      generateName: removed-template-
      annotations: {crossplane.io/composition-resource-name: route}
      labels: {crossplane.io/composite: removed-template}
      owners: {XNetwork removed-template-<network>: blocking controller}
    XApp removed-template:
      labels: {crossplane.io/composite: removed-template}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: removed-template}
        compositionRevisionRef: {name: removed-template-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: cases.xplane-admin.dev/v1
          kind: XNetwork
          name: removed-template-<network>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: removed-template-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: removed-template-<kept>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork removed-template-<network>:
      generateName: removed-template-
      annotations: {crossplane.io/composition-resource-name: network}
      labels: {crossplane.io/composite: removed-template}
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp removed-template: blocking controller}
      spec:
        compositionRef: {name: removed-template-network}
        compositionRevisionRef: {name: removed-template-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: removed-template-<route>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  two templates are replaced by another:
    Part removed-template-<added>:
      generateName: removed-template-
      annotations: {crossplane.io/composition-resource-name: added}
      labels: {crossplane.io/composite: removed-template}
      owners: {XApp removed-template: blocking controller}
    Part removed-template-<disk>: {deleting: true, finalizers: {cases.xplane-admin.dev/hold: true}, labels: null}
    Part removed-template-<route>: {deleting: true, finalizers: {cases.xplane-admin.dev/hold: true}, labels: null}
    XApp removed-template:
      spec:
        compositionRevisionRef: {name: removed-template-<revision 2>}
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: removed-template-<added>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: removed-template-<kept>
    XNetwork removed-template-<network>:
      deleting: true
      finalizers: {foregroundDeletion: true, composite.apiextensions.crossplane.io: null}
      status: {conditions: {Ready: {reason: Deleting, status: 'False'}}}
      labels: null
  the provider lets go:
    Part removed-template-<disk>: null
    Part removed-template-<route>: null
    XNetwork removed-template-<network>: null
