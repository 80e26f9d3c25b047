# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    LocalPart cases/namespaced-<disk>:
      generateName: namespaced-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: namespaced}
      owners: {Site namespaced: blocking controller}
      spec: {size: 1, writeConnectionSecretToRef: {name: namespaced-disk}}
    LocalPart cases/namespaced-<elsewhere>:
      generateName: namespaced-
      annotations: {crossplane.io/composition-resource-name: elsewhere}
      labels: {crossplane.io/composite: namespaced}
      owners: {Site namespaced: blocking controller}
    Site cases/namespaced:
      labels: {crossplane.io/composite: namespaced}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: namespaced}
          compositionRevisionRef: {name: namespaced-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: namespaced-<disk>
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: namespaced-<elsewhere>
        region: north
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  ready:
    LocalPart cases/namespaced-<disk>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: disk-1}}
    Secret cases/namespaced-connection:
      annotations: {crossplane.io/composition-resource-name: namespaced-connection-secret}
      labels: {crossplane.io/composite: namespaced}
      owners: {Site namespaced: blocking controller}
      data: {token: abc}
      type: connection.crossplane.io/v1alpha1
    Secret cases/namespaced-disk:
      owners: {LocalPart namespaced-<disk>: blocking controller}
      data: {token: abc}
      type: connection.crossplane.io/v1alpha1
    Site cases/namespaced:
      spec:
        crossplane:
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: namespaced-<disk>
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: namespaced-<elsewhere>
          - {apiVersion: v1, kind: Secret, name: namespaced-connection}
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: disk-1
  a field goes from each side:
    LocalPart cases/namespaced-<disk>: {spec: {size: null}, status: {id: null}}
    Site cases/namespaced: {spec: {size: null}, status: {id: null}}
  deleted:
    LocalPart cases/namespaced-<disk>: null
    LocalPart cases/namespaced-<elsewhere>: null
    Secret cases/namespaced-connection: null
    Secret cases/namespaced-disk: null
    Site cases/namespaced: null
