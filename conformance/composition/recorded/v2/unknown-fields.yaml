# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    XNetwork unknown-fields-composed:
      labels: {crossplane.io/composite: unknown-fields-composed}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: unknown-fields-composed}
        compositionRevisionRef: {name: unknown-fields-composed-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
        resourceRefs:
        - apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          name: unknown-fields-composed-<never created>
      status:
        conditions:
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
          Synced:
            message: 'cannot compose resources: cannot apply composed resource "disk": failed to create typed patch object (/unknown-fields-composed-<never created>; provider.cases.xplane-admin.dev/v1, Kind=Part): .spec.colour: field not declared in schema'
            reason: ReconcileError
            status: 'False'
