# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    LocalPart cases/removed-usage-<disk>:
      generateName: removed-usage-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: removed-usage, crossplane.io/in-use: 'true', role: disk}
      owners: {Site removed-usage: blocking controller}
    LocalPart cases/removed-usage-<server>:
      generateName: removed-usage-
      annotations: {crossplane.io/composition-resource-name: server}
      labels: {crossplane.io/composite: removed-usage, role: server}
      owners: {Site removed-usage: blocking controller}
    Site cases/removed-usage:
      labels: {crossplane.io/composite: removed-usage}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: removed-usage}
          compositionRevisionRef: {name: removed-usage-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - {apiVersion: protection.crossplane.io/v1beta1, kind: Usage, name: removed-usage-<usage>}
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: removed-usage-<disk>
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: removed-usage-<server>
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Usage cases/removed-usage-<usage>:
      generateName: removed-usage-
      annotations:
        crossplane.io/composition-resource-name: usage
        crossplane.io/usage-details: LocalPart/removed-usage-<server> uses LocalPart/removed-usage-<disk>
      labels: {crossplane.io/composite: removed-usage}
      finalizers: {usage.apiextensions.crossplane.io: true}
      owners: {Site removed-usage: blocking controller, LocalPart removed-usage-<server>: owner}
      spec:
        by:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: LocalPart
          resourceRef: {name: removed-usage-<server>}
          resourceSelector: {matchControllerRef: true, matchLabels: {role: server}}
        of:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: LocalPart
          resourceRef: {name: removed-usage-<disk>}
          resourceSelector: {matchControllerRef: true, matchLabels: {role: disk}}
        replayDeletion: true
      status: {conditions: {Ready: {reason: Available, status: 'True'}}}
  the Usage's template is removed:
    LocalPart cases/removed-usage-<disk>: {labels: {crossplane.io/in-use: null}}
    Site cases/removed-usage:
      spec:
        crossplane:
          compositionRevisionRef: {name: removed-usage-<revision 2>}
          resourceRefs:
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: removed-usage-<disk>
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: removed-usage-<server>
    Usage cases/removed-usage-<usage>: null
