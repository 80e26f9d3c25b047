# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    LocalPart cases/long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-<disk>:
      generateName: long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
      owners: {Site long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx: blocking controller}
    LocalPart cases/long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy--<disk>:
      generateName: long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy-zzzzz-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy-zzzzz}
      owners: {Site long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy-zzzzz: blocking controller}
    Site cases/long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx:
      labels: {crossplane.io/composite: long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: long-name}
          compositionRevisionRef: {name: long-name-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: long-name-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-<disk>
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Site cases/long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy-zzzzz:
      labels: {crossplane.io/composite: long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy-zzzzz}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: long-name}
          compositionRevisionRef: {name: long-name-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: long-name-yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy--<disk>
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
