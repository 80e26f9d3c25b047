# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    Part default-composition-names-<xr>-<disk>:
      generateName: default-composition-names-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: default-composition-names
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-composition-names-<xr>
      owners: {XUsual default-composition-names-<xr>: blocking controller}
      spec: {size: 2}
    Part default-composition-selects-<xr>-<disk>:
      generateName: default-composition-selects-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: default-composition-selects
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-composition-selects-<xr>
      owners: {XUsual default-composition-selects-<xr>: blocking controller}
      spec: {size: 3}
    Part default-composition-silent-<xr>-<disk>:
      generateName: default-composition-silent-<xr>-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: default-composition-silent
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-composition-silent-<xr>
      owners: {XUsual default-composition-silent-<xr>: blocking controller}
      spec: {size: 1}
    Usual cases/default-composition-names:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: default-composition-other}
        compositionRevisionRef: {name: default-composition-other-<revision 1>}
        compositionSelector: {matchLabels: {tier: gold}}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XUsual
          name: default-composition-names-<xr>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Usual cases/default-composition-selects:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: default-composition-gold}
        compositionRevisionRef: {name: default-composition-gold-<revision 1>}
        compositionSelector: {matchLabels: {tier: gold}}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XUsual
          name: default-composition-selects-<xr>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    Usual cases/default-composition-silent:
      finalizers: {finalizer.apiextensions.crossplane.io: true}
      spec:
        compositeDeletePolicy: Background
        compositionRef: {name: default-composition-usual}
        compositionRevisionRef: {name: default-composition-usual-<revision 1>}
        region: north
        resourceRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: XUsual
          name: default-composition-silent-<xr>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XUsual default-composition-names-<xr>:
      labels:
        crossplane.io/claim-name: default-composition-names
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-composition-names-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Usual
          name: default-composition-names
          namespace: cases
        compositionRef: {name: default-composition-other}
        compositionRevisionRef: {name: default-composition-other-<revision 1>}
        compositionSelector: {matchLabels: {tier: gold}}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: default-composition-names-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    XUsual default-composition-selects-<xr>:
      labels:
        crossplane.io/claim-name: default-composition-selects
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-composition-selects-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Usual
          name: default-composition-selects
          namespace: cases
        compositionRef: {name: default-composition-gold}
        compositionRevisionRef: {name: default-composition-gold-<revision 1>}
        compositionSelector: {matchLabels: {tier: gold}}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: default-composition-selects-<xr>-<disk>
      status:
        conditions:
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XUsual default-composition-silent-<xr>:
      labels:
        crossplane.io/claim-name: default-composition-silent
        crossplane.io/claim-namespace: cases
        crossplane.io/composite: default-composition-silent-<xr>
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        claimRef:
          apiVersion: cases.xplane-admin.dev/v1
          kind: Usual
          name: default-composition-silent
          namespace: cases
        compositionRef: {name: default-composition-usual}
        compositionRevisionRef: {name: default-composition-usual-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: default-composition-silent-<xr>-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  a late selector changes nothing, and a new reference does:
    Part default-composition-selects-<xr>-<disk>: {spec: {size: 2}}
    Usual cases/default-composition-selects:
      spec:
        compositionRef: {name: default-composition-other}
        compositionRevisionRef: {name: default-composition-other-<revision 1>}
    Usual cases/default-composition-silent: {spec: {compositionSelector: {matchLabels: {tier: gold}}}}
    XUsual default-composition-selects-<xr>:
      spec:
        compositionRef: {name: default-composition-other}
        compositionRevisionRef: {name: default-composition-other-<revision 1>}
    XUsual default-composition-silent-<xr>: {spec: {compositionSelector: {matchLabels: {tier: gold}}}}
