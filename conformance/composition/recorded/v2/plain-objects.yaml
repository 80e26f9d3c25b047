# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    ConfigMap cases/plain-objects-<settings>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: settings}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
      data: {colour: red}
    Ingress cases/plain-objects-<entrance>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: entrance}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
      spec: {ingressClassName: none, defaultBackend: {service: {name: web, port: {number: 80}}}}
    LocalPart cases/plain-objects-<disk>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
    Secret cases/plain-objects-<token>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: token}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
      data: {token: abc}
      type: Opaque
    Service cases/plain-objects-<alias>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: alias}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
      spec: {type: ExternalName, sessionAffinity: None, externalName: example.org}
    ServiceAccount cases/plain-objects-<account>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: account}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
    Site cases/plain-objects:
      labels: {crossplane.io/composite: plain-objects}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: plain-objects}
          compositionRevisionRef: {name: plain-objects-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - {apiVersion: networking.k8s.io/v1, kind: Ingress, name: plain-objects-<entrance>}
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: plain-objects-<disk>
          - {apiVersion: v1, kind: ConfigMap, name: plain-objects-<settings>}
          - {apiVersion: v1, kind: Secret, name: plain-objects-<token>}
          - {apiVersion: v1, kind: ServiceAccount, name: plain-objects-<account>}
          - {apiVersion: v1, kind: Service, name: plain-objects-<alias>}
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: disk, entrance', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the last two become ready:
    LocalPart cases/plain-objects-<disk>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}}}
    Site cases/plain-objects: {status: {conditions: {Ready: {reason: Available, status: 'True', message: null}}}}
  a Role is added:
    Role cases/plain-objects-<role>:
      generateName: plain-objects-
      annotations: {crossplane.io/composition-resource-name: role}
      labels: {crossplane.io/composite: plain-objects}
      owners: {Site plain-objects: blocking controller}
    Site cases/plain-objects:
      spec:
        crossplane:
          compositionRevisionRef: {name: plain-objects-<revision 2>}
          resourceRefs:
          - {apiVersion: networking.k8s.io/v1, kind: Ingress, name: plain-objects-<entrance>}
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: plain-objects-<disk>
          - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, name: plain-objects-<role>}
          - {apiVersion: v1, kind: ConfigMap, name: plain-objects-<settings>}
          - {apiVersion: v1, kind: Secret, name: plain-objects-<token>}
          - {apiVersion: v1, kind: ServiceAccount, name: plain-objects-<account>}
          - {apiVersion: v1, kind: Service, name: plain-objects-<alias>}
      status:
        conditions: {Ready: {message: 'Unready resources: role', reason: Creating, status: 'False'}}
