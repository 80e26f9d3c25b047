# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  the source is missing:
    Part native-required-patch-<good>:
      generateName: native-required-patch-
      annotations: {crossplane.io/composition-resource-name: good}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-required-patch
      owners: {XNetwork native-required-patch: blocking controller}
      spec: {values: {region: north}}
    XNetwork native-required-patch:
      labels: {crossplane.io/composite: native-required-patch}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-required-patch}
        compositionRevisionRef: {name: native-required-patch-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-required-patch-<good>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-required-patch-<never created>
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
  the source is set:
    Part native-required-patch-<disk>:
      generateName: native-required-patch-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-required-patch
      owners: {XNetwork native-required-patch: blocking controller}
      spec: {size: 2}
    XNetwork native-required-patch:
      spec:
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-required-patch-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-required-patch-<good>
        size: 2
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True', message: null}
  the source is removed:
    Part native-required-patch-<good>: {spec: {values: {region: south}}}
    XNetwork native-required-patch:
      spec: {region: south, size: null}
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
