# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    App cases/nested:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: nested}
        compositionRevisionRef: {name: nested-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: nested-<xr>}
        size: 2
        writeConnectionSecretToRef: {name: nested-login}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready:
            message: Claim is waiting for composite resource to become Ready
            reason: Waiting
            status: 'False'
    Part nested-<xr>-<route>:
      generateName: nested-<xr>-
      annotations: {crossplane.io/composition-resource-name: route}
      labels:
        crossplane.io/claim-name: nested
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: nested-<xr>
      owners: {XNetwork nested-<xr>-<network>: blocking controller}
      spec: {size: 2}
    Secret cases/<uid of nested-<xr>-<network>>:
      owners: {XNetwork nested-<xr>-<network>: blocking controller}
      data: {gateway: 10.0.0.1}
      type: connection.crossplane.io/v1alpha1
    Secret cases/<uid of nested-<xr>>:
      owners: {XApp nested-<xr>: blocking controller}
      data: {gateway: 10.0.0.1}
      type: connection.crossplane.io/v1alpha1
    XApp nested-<xr>:
      labels:
        crossplane.io/claim-name: nested
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: nested-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef: {apiVersion: cases.xplane-admin.dev/v1, kind: App, name: nested, namespace: cases}
        compositionRef: {name: nested}
        compositionRevisionRef: {name: nested-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs: [{apiVersion: cases.xplane-admin.dev/v1, kind: XNetwork, name: nested-<xr>-<network>}]
        size: 2
        writeConnectionSecretToRef: {name: <uid of nested-<xr>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: network', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XNetwork nested-<xr>-<network>:
      generateName: nested-<xr>-
      annotations: {crossplane.io/composition-resource-name: network}
      labels:
        crossplane.io/claim-name: nested
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: nested-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp nested-<xr>: blocking controller}
      spec:
        compositionRef: {name: nested-network}
        compositionRevisionRef: {name: nested-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - {apiVersion: provider.cases.xplane-admin.dev/v1, kind: Part, name: nested-<xr>-<route>}
        size: 2
        writeConnectionSecretToRef: {name: <uid of nested-<xr>-<network>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: route', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the innermost resource is ready:
    App cases/nested:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: route-1
    Part nested-<xr>-<route>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: route-1}}
    Secret cases/nested-login:
      owners: {App nested: blocking controller}
      data: {gateway: 10.0.0.1}
      type: connection.crossplane.io/v1alpha1
    XApp nested-<xr>:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: route-1
    XNetwork nested-<xr>-<network>:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: route-1
  the claim is edited:
    App cases/nested: {spec: {size: 3}}
    Part nested-<xr>-<route>: {spec: {size: 3}}
    XApp nested-<xr>: {spec: {size: 3}}
    XNetwork nested-<xr>-<network>: {spec: {size: 3}}
