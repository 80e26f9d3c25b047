# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-removed-template-<disk>:
      generateName: native-removed-template-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-removed-template
      owners: {XApp native-removed-template: blocking controller}
    Part native-removed-template-<kept>:
      generateName: native-removed-template-
      annotations: {crossplane.io/composition-resource-name: kept}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-removed-template
      owners: {XApp native-removed-template: blocking controller}
    Part native-removed-template-<route>:
      generateName: native-removed-template-
      annotations: {crossplane.io/composition-resource-name: route}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-removed-template
      owners: {XNetwork native-removed-template-<network>: blocking controller}
    XApp native-removed-template:
      labels: {crossplane.io/composite: native-removed-template}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-removed-template}
        compositionRevisionRef: {name: native-removed-template-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-removed-template-<kept>
        - apiVersion: cases.xplane-admin.dev/v1
          kind: XNetwork
          name: native-removed-template-<network>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-removed-template-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XNetwork native-removed-template-<network>:
      generateName: native-removed-template-
      annotations: {crossplane.io/composition-resource-name: network}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-removed-template
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {XApp native-removed-template: blocking controller}
      spec:
        compositionRef: {name: native-removed-template-network}
        compositionRevisionRef: {name: native-removed-template-network-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-removed-template-<route>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  two templates are replaced by another:
    Part native-removed-template-<added>:
      generateName: native-removed-template-
      annotations: {crossplane.io/composition-resource-name: added}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-removed-template
      owners: {XApp native-removed-template: blocking controller}
    Part native-removed-template-<disk>: {deleting: true, finalizers: {cases.xplane-admin.dev/hold: true}, labels: null}
    Part native-removed-template-<route>: {deleting: true, finalizers: {cases.xplane-admin.dev/hold: true}, labels: null}
    XApp native-removed-template:
      spec:
        compositionRevisionRef: {name: native-removed-template-<revision 2>}
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-removed-template-<added>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-removed-template-<kept>
    XNetwork native-removed-template-<network>: null
  the provider lets go: {Part native-removed-template-<disk>: null, Part native-removed-template-<route>: null}
