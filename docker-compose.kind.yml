# Also puts the roles on kind's network, where the server of `kind get kubeconfig --internal` is.
x-on-kind: &on-kind
  networks: [default, kind]

services:
  install: *on-kind
  web: *on-kind
  mirror: *on-kind
  dispatch: *on-kind
  worker: *on-kind

networks:
  kind:
    external: true
