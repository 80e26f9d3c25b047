# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part composed-names-<generated>:
      generateName: composed-names-
      annotations: {crossplane.io/composition-resource-name: generated, note: own}
      labels: {crossplane.io/composite: composed-names, tier: gold}
      owners: {XNetwork composed-names: blocking controller}
    Part composed-names-in-the-base:
      annotations: {crossplane.io/composition-resource-name: in-the-base}
      labels: {crossplane.io/composite: composed-names}
      owners: {XNetwork composed-names: blocking controller}
    Part composed-names-northern:
      annotations: {crossplane.io/composition-resource-name: patched}
      labels: {crossplane.io/composite: composed-names}
      owners: {XNetwork composed-names: blocking controller}
    Part composed-names-prefix-<prefixed>:
      generateName: composed-names-prefix-
      annotations: {crossplane.io/composition-resource-name: prefixed}
      labels: {crossplane.io/composite: composed-names}
      owners: {XNetwork composed-names: blocking controller}
    XNetwork composed-names:
      labels: {crossplane.io/composite: composed-names}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: composed-names}
        compositionRevisionRef: {name: composed-names-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: composed-names-<generated>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: composed-names-in-the-base
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: composed-names-northern
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: composed-names-prefix-<prefixed>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the source of a name changes: {XNetwork composed-names: {spec: {region: south}}}
