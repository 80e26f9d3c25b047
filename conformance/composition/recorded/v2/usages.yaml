# What Crossplane did. Each step lists what changed, and null marks what went.
crossplane: v2.3.4
steps:
  created:
    ClusterUsage usages:
      annotations: {crossplane.io/usage-details: in production}
      finalizers: {usage.apiextensions.crossplane.io: true}
      spec:
        of:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: Part
          resourceRef: {name: usages-backbone}
        reason: in production
      status: {conditions: {Ready: {reason: Available, status: 'True'}}}
    LocalPart cases/usages-disk: {labels: {crossplane.io/in-use: 'true'}}
    LocalPart cases/usages-server: {}
    Part usages-backbone: {labels: {crossplane.io/in-use: 'true'}}
    Usage cases/usages:
      annotations: {crossplane.io/usage-details: LocalPart/usages-server uses LocalPart/usages-disk}
      finalizers: {usage.apiextensions.crossplane.io: true}
      owners: {LocalPart usages-server: owner}
      spec:
        by:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: LocalPart
          resourceRef: {name: usages-server}
        of:
          apiVersion: provider.cases.xplane-admin.dev/v1
          kind: LocalPart
          resourceRef: {name: usages-disk}
      status: {conditions: {Ready: {reason: Available, status: 'True'}}}
  the used objects are deleted:
    API server:
      delete LocalPart cases/usages-disk: refused with 409
      delete Part usages-backbone: refused with 409
  the user and the ClusterUsage are deleted:
    LocalPart cases/usages-disk: {labels: null}
    Part usages-backbone: {labels: null}
    ClusterUsage usages: null
    LocalPart cases/usages-server: null
    Usage cases/usages: null
    API server: null
