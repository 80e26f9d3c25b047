# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    LocalPart cases/composed-usage-<disk>:
      generateName: composed-usage-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels: {crossplane.io/composite: composed-usage, crossplane.io/in-use: 'true', role: disk}
      owners: {Site composed-usage: blocking controller}
    LocalPart cases/composed-usage-<server>:
      generateName: composed-usage-
      annotations: {crossplane.io/composition-resource-name: server}
      labels: {crossplane.io/composite: composed-usage, role: server}
      owners: {Site composed-usage: blocking controller}
    Site cases/composed-usage:
      labels: {crossplane.io/composite: composed-usage}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        crossplane:
          compositionRef: {name: composed-usage}
          compositionRevisionRef: {name: composed-usage-<revision 1>}
          compositionUpdatePolicy: Automatic
          resourceRefs:
          - apiVersion: protection.crossplane.io/v1beta1
            kind: Usage
            name: composed-usage-<usage>
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-usage-<disk>
          - apiVersion: provider.cases.xplane-admin.dev/v1
            kind: LocalPart
            name: composed-usage-<server>
        region: north
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
    Usage cases/composed-usage-<usage>:
      generateName: composed-usage-
      annotations:
        crossplane.io/composition-resource-name: usage
        crossplane.io/usage-details: LocalPart/composed-usage-<server> uses LocalPart/composed-usage-<disk>
      labels: {crossplane.io/composite: composed-usage}
      finalizers: {usage.apiextensions.crossplane.io: true}
      owners: {Site composed-usage: blocking controller, LocalPart composed-usage-<server>: owner}
      spec:
        by:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: LocalPart
          resourceRef: {name: composed-usage-<server>}
          resourceSelector: {matchControllerRef: true, matchLabels: {role: server}}
        of:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: LocalPart
          resourceRef: {name: composed-usage-<disk>}
          resourceSelector: {matchControllerRef: true, matchLabels: {role: disk}}
        replayDeletion: true
      status: {conditions: {Ready: {reason: Available, status: 'True'}}}
  the XR is deleted:
    LocalPart cases/composed-usage-<server>:
      deleting: true
      labels: {crossplane.io/composite: null}
      finalizers: {cases.xplane-admin.dev/hold: true}
    Usage cases/composed-usage-<usage>: {owners: {Site composed-usage: null}}
    Site cases/composed-usage: null
  the server goes:
    LocalPart cases/composed-usage-<disk>: null
    LocalPart cases/composed-usage-<server>: null
    Usage cases/composed-usage-<usage>: null
