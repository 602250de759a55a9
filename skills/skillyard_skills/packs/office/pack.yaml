format: 1
name: office

entities:
  region:
    EAST: [华东, 华东区, East China, east]
    SOUTH: [华南, 华南区, South China, south]
    NORTH: [华北, 华北区, North China, north]
  department:
    FINANCE: [财务部, 财务, finance]
    SALES: [销售部, the sales department]
    BOARD: [总经办, the board]
  customer: customers.csv

bindings:
  query_sales: {python: "handlers:query_sales"}
  query_order: {python: "handlers:query_order"}
  monthly_report: {python: "handlers:monthly_report"}
  refund: {python: "handlers:refund"}
  send_file: {python: "handlers:send_file"}
