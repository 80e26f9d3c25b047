# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  a transform leaves out its type:
    XNetwork lenient-input:
      labels: {crossplane.io/composite: lenient-input}
      finalizers: {composite.apiextensions.crossplane.io: true}
      spec:
        compositionRef: {name: lenient-input}
        compositionRevisionRef: {name: lenient-input-<revision 1>}
        compositionUpdatePolicy: Automatic
        region: north
      status:
        conditions:
          Synced:
            message: 'cannot compose resources: pipeline step "patch" returned a fatal result: invalid Function input: resources[0].patches[0].transforms[0].string.type: Required value: string transform type is required'
            reason: ReconcileError
            status: 'False'
          Responsive: {reason: WatchCircuitClosed, status: 'True'}
