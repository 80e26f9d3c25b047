# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  the object has no owner:
    LocalPart cases/taken-name-loose:
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: taken-name-first}
      owners: {Site taken-name-first: blocking controller}
      spec: {size: 2}
    Site cases/taken-name-first:
      labels: {crossplane.io/composite: taken-name-first}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: taken-name-first}
          compositionRevisionRef: {name: taken-name-first-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: taken-name-loose
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the object belongs to another XR:
    Site cases/taken-name-second:
      labels: {crossplane.io/composite: taken-name-second}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: taken-name-second}
          compositionRevisionRef: {name: taken-name-second-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: taken-name-loose
        region: north
      status:
        conditions:
          Synced: {message: 'Unsynced resources: disk', reason: ReconcileError, status: 'False'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
