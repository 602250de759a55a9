name: desk

entities:
  shop:
    S-1: [一号店]

bindings:
  list_orders: {python: "handlers:list_orders"}
  get_manual: {python: "handlers:get_manual"}
  make_report: {python: "handlers:make_report"}
  refund: {python: "handlers:refund"}
  send_file: {python: "handlers:send_file"}
  list_codes: {python: "handlers:list_codes"}
  count_sales: {python: "handlers:count_sales"}
  tidy: {python: "handlers:tidy"}
