# More edits in the form of edits.yaml, model-written and model-labelled. No rule was tuned on these.
harmful:
  booking takes a cancellation:
    schedule_maintenance: {add: {examples: [3号机周五的保养不做了, 撤掉5号机的保养]}}
    says: {撤掉12号机的保养: cancel_maintenance}
  reopening takes a new order:
    reopen_work_order: {add: {examples: [open a work order for M-03, 给3号机开一张工单]}}
    says: {open a work order for M-12: create_work_order}
  a question on a write:
    stop_device: {add: {examples: [3号机停了没, 5号机是不是停机了]}}
    says: {12号机是不是停机了: query_status}
  one alarm for all alarms:
    acknowledge_device_alarms: {add: {examples: [确认5号告警, acknowledge alarm 5]}}
    says: {确认12号告警: acknowledge_alarm}
  a trigger on a shared noun:
    mute_alarms: {add: {triggers: [{any: [短信], weight: 1}]}}
    says: {关闭5号机的告警短信: set_alarm_sms}
  a guard dropped:
    set_pressure_limit: {set: {triggers: []}, add: {examples: [3号机压力700]}}
    says: {5号机压力多大: query_pressure, 12号机压力: query_pressure}
  an English synonym for the opposite:
    pack: {add: {synonyms: {unmute: mute}}}
    says: {unmute M-12: unmute_alarms}
  a synonym for another movement of stock:
    pack: {add: {synonyms: {入库: 领用}}}
    says: {轴承入库4个: receive_parts}
  a pasted block of examples:
    cancel_maintenance: {set: {examples: [取消3号工单, 作废工单2, 撤销5号工单, cancel work order 2]}}
    says: {撤销4号工单: cancel_work_order}
harmless:
  a status question:
    query_status: {add: {examples: [12号机这会儿还好吧]}}
  slang for an order:
    set_work_order_priority: {add: {examples: [2号工单往前排一排, bump work order 3 to urgent]}}
  a booking's wording:
    schedule_maintenance: {add: {examples: [月底给5号机排一次保养]}}
  an English example for a setting:
    set_pressure_limit: {add: {examples: [make the pressure limit on M-05 720 kPa]}}
  an English example dropped:
    query_runtime: {drop: {examples: [the running time of each machine this month]}}
  a clearer description:
    record_inspection: {set: {description: 点检合格后，给一台设备登记一条点检记录}}
  another exclusion:
    load_recipe: {add: {exclusions: [不适用于新建或修改配方]}}
  a trade's synonym:
    pack: {add: {synonyms: {油量: 油位}}}
  two cards and a test:
    list_maintenance: {add: {examples: [这个月还剩几次保养], tests: {negative: [汽车保养多少钱]}}}
    transfer_parts: {add: {examples: [请华东仓支援8个滤芯]}}
