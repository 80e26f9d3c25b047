# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  it is rejected at first:
    Part rejected-resource-<good>:
      generateName: rejected-resource-
      annotations: {crossplane.io/composition-resource-name: good}
      labels: {crossplane.io/composite: rejected-resource}
      owners: {XNetwork rejected-resource: blocking controller}
      spec: {values: {region: north}}
    XNetwork rejected-resource:
      labels: {crossplane.io/composite: rejected-resource}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: rejected-resource}
        compositionRevisionRef: {name: rejected-resource-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: rejected-resource-<good>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: rejected-resource-<never created>
        size: 0
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  it is accepted:
    Part rejected-resource-<disk>:
      generateName: rejected-resource-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: rejected-resource}
      owners: {XNetwork rejected-resource: blocking controller}
      spec: {size: 1}
    XNetwork rejected-resource:
      spec:
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: rejected-resource-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: rejected-resource-<good>
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True', message: null}
  an edit is rejected:
    Part rejected-resource-<good>: {spec: {values: {region: south}}}
    XNetwork rejected-resource:
      spec: {region: south, size: 0}
      status:
        conditions: {Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}}
