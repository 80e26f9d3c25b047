# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    App cases/native-claim:
      annotations: {app.kubernetes.io/name: till, example.k8s.io/note: own, team: shop}
      labels: {app.kubernetes.io/name: till, example.k8s.io/note: own, team: shop}
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: native-claim}
        compositionRevisionRef: {name: native-claim-<revision 1>}
        region: north
        resourceRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XApp, name: native-claim-<xr>}
        size: 2
        writeConnectionSecretToRef: {name: native-claim-login}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready:
            message: Claim is waiting for composite resource to become Ready
            reason: Waiting
            status: 'False'
    Part native-claim-<xr>-<database>:
      generateName: native-claim-<xr>-
      annotations: {crossplane.io/composition-resource-name: database}
      labels:
        crossplane.io/claim-name: native-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-claim-<xr>
      owners: {XApp native-claim-<xr>: blocking controller}
      spec:
        size: 2
        writeConnectionSecretToRef: {name: <uid of native-claim-<xr>>-database, namespace: cases}
    Part native-claim-<xr>-<disk>:
      generateName: native-claim-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: native-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-claim-<xr>
      owners: {XApp native-claim-<xr>: blocking controller}
      spec: {values: {region: north}}
    Secret cases/<uid of native-claim-<xr>>:
      owners: {XApp native-claim-<xr>: blocking controller}
      data: {scheme: postgres}
      type: connection.crossplane.io/v1alpha1
    XApp native-claim-<xr>:
      annotations: {team: shop}
      labels:
        crossplane.io/claim-name: native-claim
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: native-claim-<xr>
        team: shop
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: App
          name: native-claim
          namespace: cases
        compositionRef: {name: native-claim}
        compositionRevisionRef: {name: native-claim-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-claim-<xr>-<database>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-claim-<xr>-<disk>
        size: 2
        writeConnectionSecretToRef: {name: <uid of native-claim-<xr>>, namespace: cases}
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: database, disk', reason: Creating, status: 'False'}
  one composed resource is ready:
    App cases/native-claim: {status: {id: db-1}}
    Part native-claim-<xr>-<database>:
      status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: db-1, ports: [5432]}
    Secret cases/<uid of native-claim-<xr>>: {data: {host: db-1, password: first, ports: '[5432]', user: ann}}
    Secret cases/<uid of native-claim-<xr>>-database:
      owners: {Part native-claim-<xr>-<database>: blocking controller}
      data: {password: first, username: ann}
      type: connection.crossplane.io/v1alpha1
    XApp native-claim-<xr>: {status: {conditions: {Ready: {message: 'Unready resources: disk'}}, id: db-1}}
  both are ready:
    App cases/native-claim: {status: {conditions: {Ready: {reason: Available, status: 'True', message: null}}}}
    Part native-claim-<xr>-<disk>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}}}
    Secret cases/native-claim-login:
      owners: {App native-claim: blocking controller}
      data: {host: db-1, password: first, ports: '[5432]', scheme: postgres, user: ann}
      type: connection.crossplane.io/v1alpha1
    XApp native-claim-<xr>: {status: {conditions: {Ready: {reason: Available, status: 'True', message: null}}}}
  the claim is edited:
    App cases/native-claim: {labels: {team: null}, spec: {region: south, size: 3}}
    Part native-claim-<xr>-<database>: {spec: {size: 3}}
    Part native-claim-<xr>-<disk>: {spec: {values: {region: south}}}
    XApp native-claim-<xr>: {labels: {team: null}, spec: {region: south, size: 3}}
  the provider changes the status and the Secret:
    App cases/native-claim: {status: {id: db-2}}
    Part native-claim-<xr>-<database>: {status: {id: db-2}}
    Secret cases/<uid of native-claim-<xr>>: {data: {host: db-2, password: second}}
    Secret cases/<uid of native-claim-<xr>>-database: {data: {password: second, username: null}}
    Secret cases/native-claim-login: {data: {host: db-2, password: second}}
    XApp native-claim-<xr>: {status: {id: db-2}}
  a composed resource stops being ready:
    App cases/native-claim:
      status:
        conditions:
          Ready:
            message: Claim is waiting for composite resource to become Ready
            reason: Waiting
            status: 'False'
    Part native-claim-<xr>-<disk>: {status: {conditions: {Ready: {reason: Unavailable, status: 'False'}}}}
    XApp native-claim-<xr>:
      status:
        conditions: {Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}}
  the claim is deleted:
    App cases/native-claim: null
    Part native-claim-<xr>-<database>: null
    Part native-claim-<xr>-<disk>: null
    Secret cases/<uid of native-claim-<xr>>: null
    Secret cases/<uid of native-claim-<xr>>-database: null
    Secret cases/native-claim-login: null
    XApp native-claim-<xr>: null
