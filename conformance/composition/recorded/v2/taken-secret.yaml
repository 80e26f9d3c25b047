# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  the claim names an ordinary Secret:
    App cases/taken-secret:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: taken-secret}
        compositionRevisionRef: {name: taken-secret-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: taken-secret-<xr>}
        writeConnectionSecretToRef: {name: taken-secret}
      status:
        conditions:
          Synced:
            message: 'cannot propagate connection details from composite resource: cannot create or update connection secret: refusing to modify uncontrolled secret of type "Opaque"'
            reason: ReconcileError
            status: 'False'
          Ready:
            message: Claim is waiting for composite resource to become Ready
            reason: Waiting
            status: 'False'
    Part taken-secret-<xr>-<disk>:
      generateName: taken-secret-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: taken-secret
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: taken-secret-<xr>
      owners: {XApp taken-secret-<xr>: blocking controller}
    Secret cases/<uid of taken-secret-<xr>>:
      owners: {XApp taken-secret-<xr>: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Secret cases/taken-secret: {data: {own: kept}, type: Opaque}
    XApp taken-secret-<xr>:
      labels:
        crossplane.io/claim-name: taken-secret
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: taken-secret-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: taken-secret
          namespace: cases
        compositionRef: {name: taken-secret}
        compositionRevisionRef: {name: taken-secret-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: taken-secret-<xr>-<disk>
        writeConnectionSecretToRef: {name: <uid of taken-secret-<xr>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
