# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    App cases/native-nested:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: native-nested}
        compositionRevisionRef: {name: native-nested-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: native-nested-<xr>}
        size: 2
        writeConnectionSecretToRef: {name: native-nested-login}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready:
            message: Claim is waiting for composite resource to become Ready
            reason: Waiting
            status: 'False'
    Part native-nested-<xr>-<route>:
      generateName: native-nested-<xr>-
      annotations: {crossplane.io/composition-resource-name: route}
      labels:
        crossplane.io/claim-name: native-nested
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-nested-<xr>
      owners: {XNetwork native-nested-<xr>-<network>: blocking controller}
      spec: {size: 2}
    Secret cases/<uid of native-nested-<xr>-<network>>:
      owners: {XNetwork native-nested-<xr>-<network>: blocking controller}
      data: {gateway: 10.0.0.1}
      type: connection.crossplane.io/v1alpha1
    Secret cases/<uid of native-nested-<xr>>:
      owners: {XApp native-nested-<xr>: blocking controller}
      data: {gateway: 10.0.0.1}
      type: connection.crossplane.io/v1alpha1
    XApp native-nested-<xr>:
      labels:
        crossplane.io/claim-name: native-nested
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-nested-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: native-nested
          namespace: cases
        compositionRef: {name: native-nested}
        compositionRevisionRef: {name: native-nested-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: cases.xplane-admin.dev/v1
          kind: XNetwork
          name: native-nested-<xr>-<network>
        size: 2
        writeConnectionSecretToRef: {name: <uid of native-nested-<xr>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: network', reason: Creating, status: 'False'}
    XNetwork native-nested-<xr>-<network>:
      generateName: native-nested-<xr>-
      annotations: {crossplane.io/composition-resource-name: network}
      labels:
        crossplane.io/claim-name: native-nested
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-nested-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp native-nested-<xr>: blocking controller}
      spec:
        compositionRef: {name: native-nested-network}
        compositionRevisionRef: {name: native-nested-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-nested-<xr>-<route>
        size: 2
        writeConnectionSecretToRef: {name: <uid of native-nested-<xr>-<network>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: route', reason: Creating, status: 'False'}
  the innermost resource is ready:
    App cases/native-nested:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: route-1
    Part native-nested-<xr>-<route>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: route-1}}
    Secret cases/native-nested-login:
      owners: {App native-nested: blocking controller}
      data: {gateway: 10.0.0.1}
      type: connection.crossplane.io/v1alpha1
    XApp native-nested-<xr>:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: route-1
    XNetwork native-nested-<xr>-<network>:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: route-1
  the claim is edited:
    App cases/native-nested: {spec: {size: 3}}
    Part native-nested-<xr>-<route>: {spec: {size: 3}}
    XApp native-nested-<xr>: {spec: {size: 3}}
    XNetwork native-nested-<xr>-<network>: {spec: {size: 3}}
