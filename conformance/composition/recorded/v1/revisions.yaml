# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    CompositionRevision revisions-<revision 1>:
      labels:
        channel: stable
        crossplane.io/composition-hash: <hash>
        crossplane.io/composition-name: revisions
      owners: {Composition revisions: blocking controller}
      spec:
        revision: 1
        mode: Pipeline
        compositeTypeRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XNetwork}
    Part revisions-automatic-<disk>:
      generateName: revisions-automatic-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: revisions-automatic
      owners: {XNetwork revisions-automatic: blocking controller}
      spec: {size: 1}
    Part revisions-manual-<disk>:
      generateName: revisions-manual-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: revisions-manual
      owners: {XNetwork revisions-manual: blocking controller}
      spec: {size: 1}
    Part revisions-selective-<disk>:
      generateName: revisions-selective-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: revisions-selective
      owners: {XNetwork revisions-selective: blocking controller}
      spec: {size: 1}
    XNetwork revisions-automatic:
      labels: {crossplane.io/composite: revisions-automatic}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: revisions}
        compositionRevisionRef: {name: revisions-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: revisions-automatic-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XNetwork revisions-manual:
      labels: {crossplane.io/composite: revisions-manual}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: revisions}
        compositionRevisionRef: {name: revisions-<revision 1>}
        compositionUpdatePolicy: Manual
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: revisions-manual-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
    XNetwork revisions-selective:
      labels: {crossplane.io/composite: revisions-selective}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: revisions}
        compositionRevisionRef: {name: revisions-<revision 1>}
        compositionRevisionSelector: {matchLabels: {channel: stable}}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: revisions-selective-<disk>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the Composition is edited:
    CompositionRevision revisions-<revision 2>:
      labels:
        channel: beta
        crossplane.io/composition-hash: <hash>
        crossplane.io/composition-name: revisions
      owners: {Composition revisions: blocking controller}
      spec:
        revision: 2
        mode: Pipeline
        compositeTypeRef: {apiVersion: cases.xplane-admin.dev/v1, kind: XNetwork}
    Part revisions-automatic-<disk>: {spec: {size: 2}}
    XNetwork revisions-automatic: {spec: {compositionRevisionRef: {name: revisions-<revision 2>}}}
  the manual XR is moved:
    Part revisions-manual-<disk>: {spec: {size: 2}}
    XNetwork revisions-manual: {spec: {compositionRevisionRef: {name: revisions-<revision 2>}}}
  the edit is undone:
    CompositionRevision revisions-<revision 1>: {spec: {revision: 3}}
    Part revisions-automatic-<disk>: {spec: {size: 1}}
    XNetwork revisions-automatic: {spec: {compositionRevisionRef: {name: revisions-<revision 1>}}}
  the manual XR becomes automatic:
    Part revisions-manual-<disk>: {spec: {size: 1}}
    XNetwork revisions-manual:
      spec:
        compositionRevisionRef: {name: revisions-<revision 1>}
        compositionUpdatePolicy: Automatic
