# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  it is rejected at first:
    Part native-rejected-resource-<good>:
      generateName: native-rejected-resource-
      annotations: {crossplane.io/composition-resource-name: good}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-rejected-resource
      owners: {XNetwork native-rejected-resource: blocking controller}
      spec: {values: {region: north}}
    XNetwork native-rejected-resource:
      labels: {crossplane.io/composite: native-rejected-resource}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-rejected-resource}
        compositionRevisionRef: {name: native-rejected-resource-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-rejected-resource-<good>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-rejected-resource-<never created>
        size: 0
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
  it is accepted:
    Part native-rejected-resource-<disk>:
      generateName: native-rejected-resource-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-rejected-resource
      owners: {XNetwork native-rejected-resource: blocking controller}
      spec: {size: 1}
    XNetwork native-rejected-resource:
      spec:
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-rejected-resource-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-rejected-resource-<good>
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True', message: null}
  an edit is rejected:
    Part native-rejected-resource-<good>: {spec: {values: {region: south}}}
    XNetwork native-rejected-resource:
      spec: {region: south, size: 0}
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
