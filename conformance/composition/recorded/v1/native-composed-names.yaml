# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-composed-names-<generated>:
      generateName: native-composed-names-
      annotations: {crossplane.io/composition-resource-name: generated, note: own}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-names
        tier: gold
      owners: {XNetwork native-composed-names: blocking controller}
    Part native-composed-names-<in-the-base>:
      generateName: native-composed-names-
      annotations: {crossplane.io/composition-resource-name: in-the-base}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-names
      owners: {XNetwork native-composed-names: blocking controller}
    Part native-composed-names-<prefixed>:
      generateName: native-composed-names-
      annotations: {crossplane.io/composition-resource-name: prefixed}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-names
      owners: {XNetwork native-composed-names: blocking controller}
    Part native-composed-names-northern:
      generateName: native-composed-names-
      annotations: {crossplane.io/composition-resource-name: patched}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-names
      owners: {XNetwork native-composed-names: blocking controller}
    XNetwork native-composed-names:
      labels: {crossplane.io/composite: native-composed-names}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-composed-names}
        compositionRevisionRef: {name: native-composed-names-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-<generated>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-<in-the-base>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-<prefixed>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-northern
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the source of a name changes:
    Part native-composed-names-southern:
      generateName: native-composed-names-
      annotations: {crossplane.io/composition-resource-name: patched}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-names
      owners: {XNetwork native-composed-names: blocking controller}
    XNetwork native-composed-names:
      spec:
        region: south
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-<generated>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-<in-the-base>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-<prefixed>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-names-southern
