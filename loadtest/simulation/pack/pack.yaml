format: 1
name: simulation

bindings:
  show: {python: "handlers:show"}
  inspect: {python: "handlers:inspect"}
  start: {python: "handlers:start"}
  tune: {python: "handlers:tune"}
  ship: {python: "handlers:ship"}
  repair: {python: "handlers:repair"}
  refund: {python: "handlers:refund"}
  pay: {python: "handlers:pay"}
  build: {python: "handlers:build"}
  survey: {python: "handlers:survey"}
  migrate: {python: "handlers:migrate"}
