# A simulated plant. Its cards and test sentences are model-written.
format: 1
name: plant

entities:
  device:
    M-03: [3号机, machine 3]
    M-05: [5号机, machine 5]
    M-12: [12号机, machine 12]
    F-03: ["3#炉", 3号炉, furnace 3]
    C-02: [2号空压机, compressor 2]
    P-01: [1号冷却泵, 冷却泵, pump 1]
    A-01: [一线主控]

synonyms:
  报警: 告警
  震动: 振动
  巡检: 点检
  阀值: 阈值
  维修单: 维修工单

bindings:
  query_status: {python: "handlers.inspection:query_status"}
  query_temperature: {python: "handlers.inspection:query_temperature"}
  query_humidity: {python: "handlers.inspection:query_humidity"}
  query_pressure: {python: "handlers.inspection:query_pressure"}
  query_vibration: {python: "handlers.inspection:query_vibration"}
  query_speed: {python: "handlers.inspection:query_speed"}
  query_output: {python: "handlers.inspection:query_output"}
  list_devices: {python: "handlers.inspection:list_devices"}
  start_device: {python: "handlers.inspection:start_device"}
  stop_device: {python: "handlers.inspection:stop_device"}
  record_inspection: {python: "handlers.inspection:record_inspection"}
  list_inspections: {python: "handlers.inspection:list_inspections"}
  query_temperature_limit: {python: "handlers.parameters:query_temperature_limit"}
  set_temperature_limit: {python: "handlers.parameters:set_temperature_limit"}
  query_pressure_limit: {python: "handlers.parameters:query_pressure_limit"}
  set_pressure_limit: {python: "handlers.parameters:set_pressure_limit"}
  set_speed: {python: "handlers.parameters:set_speed"}
  list_alarms: {python: "handlers.alarms:list_alarms"}
  acknowledge_alarm: {python: "handlers.alarms:acknowledge_alarm"}
  mute_alarms: {python: "handlers.alarms:mute_alarms"}
  unmute_alarms: {python: "handlers.alarms:unmute_alarms"}
  create_work_order: {python: "handlers.work_orders:create_work_order"}
  list_work_orders: {python: "handlers.work_orders:list_work_orders"}
  query_work_order: {python: "handlers.work_orders:query_work_order"}
  close_work_order: {python: "handlers.work_orders:close_work_order"}
  cancel_work_order: {python: "handlers.work_orders:cancel_work_order"}
