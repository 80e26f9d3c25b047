# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-unknown-fields-composed-<disk>:
      generateName: native-unknown-fields-composed-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-unknown-fields-composed
      owners: {XNetwork native-unknown-fields-composed: blocking controller}
      spec: {size: 1}
    Part native-unknown-fields-status-<disk>:
      generateName: native-unknown-fields-status-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-unknown-fields-status
      owners: {XNetwork native-unknown-fields-status: blocking controller}
      spec: {size: 1}
    XNetwork native-unknown-fields-composed:
      labels: {crossplane.io/composite: native-unknown-fields-composed}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-unknown-fields-composed}
        compositionRevisionRef: {name: native-unknown-fields-composed-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-unknown-fields-composed-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XNetwork native-unknown-fields-status:
      labels: {crossplane.io/composite: native-unknown-fields-status}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-unknown-fields-status}
        compositionRevisionRef: {name: native-unknown-fields-status-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-unknown-fields-status-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
