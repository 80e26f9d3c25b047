# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    LocalPart cases/composed-secret-by-a-patch-<disk>:
      generateName: composed-secret-by-a-patch-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: composed-secret-by-a-patch}
      owners: {Login composed-secret-by-a-patch: blocking controller}
    LocalPart cases/composed-secret-by-both-<disk>:
      generateName: composed-secret-by-both-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: composed-secret-by-both}
      owners: {Login composed-secret-by-both: blocking controller}
    LocalPart cases/composed-secret-by-default-<disk>:
      generateName: composed-secret-by-default-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: composed-secret-by-default}
      owners: {Login composed-secret-by-default: blocking controller}
    LocalPart cases/composed-secret-by-the-step-<disk>:
      generateName: composed-secret-by-the-step-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: composed-secret-by-the-step}
      owners: {Login composed-secret-by-the-step: blocking controller}
    LocalPart cases/composed-secret-by-the-xr-<disk>:
      generateName: composed-secret-by-the-xr-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: composed-secret-by-the-xr}
      owners: {Login composed-secret-by-the-xr: blocking controller}
    Login cases/composed-secret-by-a-patch:
      labels: {crossplane.io/composite: composed-secret-by-a-patch}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: composed-secret-by-a-patch}
          compositionRevisionRef: {name: composed-secret-by-a-patch-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-secret-by-a-patch-<disk>
          - {apiVersion: v1, kind: Secret, name: composed-secret-in-north}
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Login cases/composed-secret-by-both:
      labels: {crossplane.io/composite: composed-secret-by-both}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: composed-secret-by-both}
          compositionRevisionRef: {name: composed-secret-by-both-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-secret-by-both-<disk>
          - {apiVersion: v1, kind: Secret, name: composed-secret-both-in-the-xr}
        region: north
        writeConnectionSecretToRef: {name: composed-secret-both-in-the-xr}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Login cases/composed-secret-by-default:
      labels: {crossplane.io/composite: composed-secret-by-default}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: composed-secret-by-default}
          compositionRevisionRef: {name: composed-secret-by-default-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-secret-by-default-<disk>
          - {apiVersion: v1, kind: Secret, name: composed-secret-by-default-connection}
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Login cases/composed-secret-by-the-step:
      labels: {crossplane.io/composite: composed-secret-by-the-step}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: composed-secret-by-the-step}
          compositionRevisionRef: {name: composed-secret-by-the-step-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-secret-by-the-step-<disk>
          - {apiVersion: v1, kind: Secret, name: composed-secret-asked-by-the-step}
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Login cases/composed-secret-by-the-xr:
      labels: {crossplane.io/composite: composed-secret-by-the-xr}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: composed-secret-by-the-xr}
          compositionRevisionRef: {name: composed-secret-by-the-xr-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-secret-by-the-xr-<disk>
          - {apiVersion: v1, kind: Secret, name: composed-secret-asked-by-the-xr}
        region: north
        writeConnectionSecretToRef: {name: composed-secret-asked-by-the-xr}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Secret cases/composed-secret-asked-by-the-step:
      annotations: {crossplane.io/composition-resource-name: composed-secret-by-the-step-connection-secret}
      labels: {crossplane.io/composite: composed-secret-by-the-step}
      owners: {Login composed-secret-by-the-step: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Secret cases/composed-secret-asked-by-the-xr:
      annotations: {crossplane.io/composition-resource-name: composed-secret-by-the-xr-connection-secret}
      labels: {crossplane.io/composite: composed-secret-by-the-xr}
      owners: {Login composed-secret-by-the-xr: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Secret cases/composed-secret-both-in-the-xr:
      annotations: {crossplane.io/composition-resource-name: composed-secret-by-both-connection-secret}
      labels: {crossplane.io/composite: composed-secret-by-both}
      owners: {Login composed-secret-by-both: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Secret cases/composed-secret-by-default-connection:
      annotations: {crossplane.io/composition-resource-name: composed-secret-by-default-connection-secret}
      labels: {crossplane.io/composite: composed-secret-by-default}
      owners: {Login composed-secret-by-default: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Secret cases/composed-secret-in-north:
      annotations: {crossplane.io/composition-resource-name: composed-secret-by-a-patch-connection-secret}
      labels: {crossplane.io/composite: composed-secret-by-a-patch}
      owners: {Login composed-secret-by-a-patch: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
