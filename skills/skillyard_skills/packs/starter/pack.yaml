format: 1
name: starter

# The things that speakers name: each id, with what they call it.
entities:
  oven:
    O-1: [1号烘箱, oven 1]
    O-2: [2号烘箱, oven 2]

# What runs each skill: a Python function, an HTTP endpoint or a gRPC method.
bindings:
  query_target: {python: "handlers:query_target"}
  set_target: {python: "handlers:set_target"}
