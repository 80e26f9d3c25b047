# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    LocalPart cases/nested-modern-<disk>:
      generateName: nested-modern-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: nested-modern}
      owners: {Site nested-modern-<site>: blocking controller}
      spec: {size: 4}
    Part nested-modern-<backbone>:
      generateName: nested-modern-
      annotations: {crossplane.io/composition-resource-name: backbone}
      labels: {crossplane.io/composite: nested-modern}
      owners: {Region nested-modern: blocking controller}
    Region nested-modern:
      labels: {crossplane.io/composite: nested-modern}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: nested-modern}
          compositionRevisionRef: {name: nested-modern-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: cases.xplane-admin.dev/v1
            kind: Site
            name: nested-modern-<site>
            namespace: cases
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: Part
            name: nested-modern-<backbone>
        region: north
        size: 4
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: site', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Site cases/nested-modern-<site>:
      generateName: nested-modern-
      annotations: {crossplane.io/composition-resource-name: site}
      labels: {crossplane.io/composite: nested-modern}
      finalizers: {composite.apiextensions.crossplane.io: true}
      owners: {Region nested-modern: blocking controller}
      spec:
        crossplane:
          compositionRef: {name: nested-modern-site}
          compositionRevisionRef: {name: nested-modern-site-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: nested-modern-<disk>
        region: north
        size: 4
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {message: 'Unready resources: disk', reason: Creating, status: 'False'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
  the innermost resource is ready:
    LocalPart cases/nested-modern-<disk>: {status: {conditions: {Ready: {reason: Available, status: 'True'}}, id: disk-1}}
    Region nested-modern:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: disk-1
    Site cases/nested-modern-<site>:
      status:
        conditions: {Ready: {reason: Available, status: 'True', message: null}}
        id: disk-1
  the outermost XR is edited:
    LocalPart cases/nested-modern-<disk>: {spec: {size: 5}}
    Region nested-modern: {spec: {size: 5}}
    Site cases/nested-modern-<site>: {spec: {size: 5}}
