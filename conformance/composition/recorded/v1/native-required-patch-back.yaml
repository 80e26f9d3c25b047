# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  the source is missing:
    Part native-required-patch-back-<disk>:
      generateName: native-required-patch-back-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-required-patch-back
      owners: {XNetwork native-required-patch-back: blocking controller}
    XNetwork native-required-patch-back:
      labels: {crossplane.io/composite: native-required-patch-back}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-required-patch-back}
        compositionRevisionRef: {name: native-required-patch-back-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-required-patch-back-<disk>
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: cannot render ToComposite patches for composed resource "disk": cannot apply the "ToCompositeFieldPath" patch at index 0: status: no such field'
            reason: ReconcileError
            status: 'False'
  the source is set:
    Part native-required-patch-back-<disk>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: disk-1}}
    XNetwork native-required-patch-back:
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True', message: null}
          Ready: {reason: Available, status: 'True'}
        id: disk-1
