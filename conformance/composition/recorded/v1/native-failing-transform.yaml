# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-failing-transform-<disk>:
      generateName: native-failing-transform-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-failing-transform
      owners: {XNetwork native-failing-transform: blocking controller}
      spec: {size: 1}
    Part native-failing-transform-<good>:
      generateName: native-failing-transform-
      annotations: {crossplane.io/composition-resource-name: good}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-failing-transform
      owners: {XNetwork native-failing-transform: blocking controller}
      spec: {values: {region: north}}
    XNetwork native-failing-transform:
      labels: {crossplane.io/composite: native-failing-transform}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-failing-transform}
        compositionRevisionRef: {name: native-failing-transform-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-failing-transform-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-failing-transform-<good>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the map lacks the key:
    Part native-failing-transform-<good>: {spec: {values: {region: south}}}
    XNetwork native-failing-transform:
      spec: {region: south}
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
  the edit is undone:
    Part native-failing-transform-<good>: {spec: {values: {region: north}}}
    XNetwork native-failing-transform:
      spec: {region: north}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True', message: null}
