name: oven
entities:
  oven:
    O-1: [1号烘箱, oven 1]
bindings:
  set_target: {python: "handlers:set_target"}
