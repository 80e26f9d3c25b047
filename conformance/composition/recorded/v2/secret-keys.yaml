# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part secret-keys-published-<xr>-<disk>:
      generateName: secret-keys-published-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: secret-keys-published
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: secret-keys-published-<xr>
      owners: {XVault secret-keys-published-<xr>: blocking controller}
    Part secret-keys-unpublished-<xr>-<disk>:
      generateName: secret-keys-unpublished-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: secret-keys-unpublished
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: secret-keys-unpublished-<xr>
      owners: {XVault secret-keys-unpublished-<xr>: blocking controller}
    Secret cases/<uid of secret-keys-published-<xr>>:
      owners: {XVault secret-keys-published-<xr>: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Secret cases/secret-keys-published:
      owners: {Vault secret-keys-published: blocking controller}
      data: {user: ann}
      type: connection.crossplane.io/v1alpha1
    Vault cases/secret-keys-published:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: secret-keys-published}
        compositionRevisionRef: {name: secret-keys-published-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XVault, name: secret-keys-published-<xr>}
        writeConnectionSecretToRef: {name: secret-keys-published}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Vault cases/secret-keys-unpublished:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: secret-keys-unpublished}
        compositionRevisionRef: {name: secret-keys-unpublished-<revision 1>}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XVault
          name: secret-keys-unpublished-<xr>
        writeConnectionSecretToRef: {name: secret-keys-unpublished}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XVault secret-keys-published-<xr>:
      labels:
        crossplane.io/claim-name: secret-keys-published
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: secret-keys-published-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Vault
          name: secret-keys-published
          namespace: cases
        compositionRef: {name: secret-keys-published}
        compositionRevisionRef: {name: secret-keys-published-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: secret-keys-published-<xr>-<disk>
        writeConnectionSecretToRef: {name: <uid of secret-keys-published-<xr>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XVault secret-keys-unpublished-<xr>:
      labels:
        crossplane.io/claim-name: secret-keys-unpublished
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: secret-keys-unpublished-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Vault
          name: secret-keys-unpublished
          namespace: cases
        compositionRef: {name: secret-keys-unpublished}
        compositionRevisionRef: {name: secret-keys-unpublished-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: secret-keys-unpublished-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
