# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  the source is missing:
    Part required-patch-<good>:
      generateName: required-patch-
      annotations: {crossplane.io/composition-resource-name: good}
      labels: {crossplane.io/composite: required-patch}
      owners: {XNetwork required-patch: blocking controller}
      spec: {values: {region: north}}
    XNetwork required-patch:
      labels: {crossplane.io/composite: required-patch}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: required-patch}
        compositionRevisionRef: {name: required-patch-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: required-patch-<good>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the source is set:
    Part required-patch-<disk>:
      generateName: required-patch-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: required-patch}
      owners: {XNetwork required-patch: blocking controller}
      spec: {size: 2}
    XNetwork required-patch:
      spec:
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: required-patch-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: required-patch-<good>
        size: 2
      status: {conditions: {Ready: {reason: Available, status: 'True'}}}
  the source is removed:
    Part required-patch-<good>: {spec: {values: {region: south}}}
    XNetwork required-patch:
      spec: {region: south, size: null}
      status:
        conditions: {Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}}
