# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v1.20.11
steps:
  created:
    Part native-composed-legacy-usage-<disk>:
      generateName: native-composed-legacy-usage-
      annotations: {crossplane.io/composition-resource-name: disk}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-legacy-usage
        crossplane.io/in-use: 'true'
        role: disk
      owners: {XNetwork native-composed-legacy-usage: blocking controller}
    Part native-composed-legacy-usage-<server>:
      generateName: native-composed-legacy-usage-
      annotations: {crossplane.io/composition-resource-name: server}
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-legacy-usage
        role: server
      owners: {XNetwork native-composed-legacy-usage: blocking controller}
    Usage native-composed-legacy-usage-<usage>:
      generateName: native-composed-legacy-usage-
      annotations:
        crossplane.io/composition-resource-name: usage
        crossplane.io/usage-details: Part/native-composed-legacy-usage-<server> uses Part/native-composed-legacy-usage-<disk>
      labels:
        crossplane.io/claim-name: ''
        crossplane.io/claim-namespace: ''
        crossplane.io/composite: native-composed-legacy-usage
      finalizers: {usage.apiextensions.crossplane.io: true}
      owners:
        XNetwork native-composed-legacy-usage: blocking controller
        Part native-composed-legacy-usage-<server>: owner
      spec:
        by:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          resourceRef: {name: native-composed-legacy-usage-<server>}
          resourceSelector: {matchControllerRef: true, matchLabels: {role: server}}
        of:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          resourceRef: {name: native-composed-legacy-usage-<disk>}
          resourceSelector: {matchControllerRef: true, matchLabels: {role: disk}}
        replayDeletion: true
      status: {conditions: {Ready: {reason: Available, status: 'True'}}}
    XNetwork native-composed-legacy-usage:
      labels: {crossplane.io/composite: native-composed-legacy-usage}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: native-composed-legacy-usage}
        compositionRevisionRef: {name: native-composed-legacy-usage-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-legacy-usage-<disk>
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: native-composed-legacy-usage-<server>
        - apiVersion: apiextensions.crossplane.io/v1beta1
          kind: Usage
          name: native-composed-legacy-usage-<usage>
      status:
        conditions:
          Synced: {reason: ReconcileSuccess, status: 'True'}
          Ready: {reason: Available, status: 'True'}
  the XR is deleted:
    Part native-composed-legacy-usage-<server>:
      deleting: true
      labels:
        crossplane.io/claim-name: null
        crossplane.io/claim-namespace: null
        crossplane.io/composite: null
      finalizers: {cases.xplane-admin.dev/hold: true}
    Usage native-composed-legacy-usage-<usage>: {owners: {XNetwork native-composed-legacy-usage: null}}
    XNetwork native-composed-legacy-usage: null
  the server goes:
    Part native-composed-legacy-usage-<disk>: null
    Part native-composed-legacy-usage-<server>: null
    Usage native-composed-legacy-usage-<usage>: null
