# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part failing-transform-<disk>:
      generateName: failing-transform-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: failing-transform}
      owners: {XNetwork failing-transform: blocking controller}
      spec: {size: 1}
    Part failing-transform-<good>:
      generateName: failing-transform-
      annotations: {crossplane.io/composition-resource-name: good}
      labels: {crossplane.io/composite: failing-transform}
      owners: {XNetwork failing-transform: blocking controller}
      spec: {values: {region: north}}
    XNetwork failing-transform:
      labels: {crossplane.io/composite: failing-transform}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: failing-transform}
        compositionRevisionRef: {name: failing-transform-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: failing-transform-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: failing-transform-<good>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the map lacks the key:
    XNetwork failing-transform:
      spec: {region: south}
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "patch" returned a fatal result: cannot render composed resource "disk" "FromCompositeFieldPath" patch at index 0: transform at index 0 returned error: map transform could not resolve: key south is not found in map'
            reason: ReconcileError
            status: 'False'
  the edit is undone:
    XNetwork failing-transform:
      spec: {region: north}
      status: {conditions: {Synced: {reason: ReconcileSuccess, status: 'True', message: null}}}
