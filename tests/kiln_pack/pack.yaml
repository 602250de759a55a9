name: kiln

entities:
  oven:
    O-1: [1号烘箱]
    O-2: [2号烘箱]

bindings:
  query_target: {python: "handlers:query_target"}
  set_target: {python: "handlers:set_target"}
  query_humidity: {python: "handlers:query_humidity"}
  query_power: {python: "handlers:query_power"}
  open_door: {python: "handlers:open_door"}
  unlock_panel: {python: "handlers:unlock_panel"}
