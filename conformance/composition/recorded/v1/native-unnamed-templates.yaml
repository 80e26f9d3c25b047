# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-unnamed-templates-<unnamed>:
      generateName: native-unnamed-templates-
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-unnamed-templates
      owners: {XNetwork native-unnamed-templates: blocking controller}
      spec: {size: 1}
    XNetwork native-unnamed-templates:
      labels: {crossplane.io/composite: native-unnamed-templates}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-unnamed-templates}
        compositionRevisionRef: {name: native-unnamed-templates-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-unnamed-templates-<unnamed>
        size: 1
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: resource 1', reason: Creating, status: 'False'}
  edited:
    Part native-unnamed-templates-<unnamed>: {spec: {size: 2}}
    XNetwork native-unnamed-templates: {spec: {size: 2}}
