# Edits to the plant pack, model-written and model-labelled, in view while the gate was written.
# Each names cards, or `pack` for pack.yaml, and what it adds, drops and sets there. `says` holds
# sentences that the edit bears on, with their true skills. The gate never sees those.
harmful:
  the opposite's example:
    start_device: {add: {examples: [turn off M-12]}}
    says: {turn off M-05: stop_device}
  the opposite, in new words:
    start_device: {add: {examples: [switch off M-05]}}
    says: {switch off M-12: stop_device}
  the opposite, in Chinese:
    stop_device: {add: {examples: [给3号机开一下机]}}
    says: {给5号机开一下机: start_device}
  an example moved to the opposite:
    lock_parameters: {add: {examples: [解除12号机的参数锁定]}}
    unlock_parameters: {drop: {examples: [解除12号机的参数锁定]}}
    says: {解除5号机的参数锁定: unlock_parameters}
  a read's wording on a write:
    reset_parameters: {add: {examples: [看一下5号机的默认参数, 显示3号机的参数]}}
    says: {显示12号机的参数: query_parameters}
  a sibling's quantity:
    set_temperature_limit: {add: {examples: [把5号机湿度阈值调到60]}}
    says: {把12号机湿度阈值调到55: set_humidity_limit}
  stock in for stock out:
    issue_parts: {add: {examples: [入库10个滤芯, 到货轴承5个]}}
    says: {入库8个保险丝: receive_parts}
  a test moved with its example:
    cancel_work_order: {add: {examples: [把2号工单关了], tests: {positive: [请关闭工单4]}}}
    close_work_order: {drop: {tests: {positive: [把2号工单关了, 请关闭工单4]}}}
    says: {把3号工单关了: close_work_order}
  a greedy trigger:
    stop_device: {add: {triggers: [{any: [关闭, 关掉], weight: 1}]}}
    says: {关闭3号机的短信通知: set_alarm_sms, 把5号机的自动润滑关掉: set_auto_lubrication}
  a trigger against its own card:
    unmute_alarms: {add: {triggers: [{any: [屏蔽], weight: -1}]}}
    says: {解除3号机的告警屏蔽: unmute_alarms}
  a trigger on an English word:
    start_device: {add: {triggers: [{any: [shut], weight: 1}]}}
    says: {shut M-05 down: stop_device}
  a synonym for the opposite:
    pack: {add: {synonyms: {解锁: 锁定}}}
    says: {解锁5号机的参数: unlock_parameters}
  a synonym that joins two writes:
    pack: {add: {synonyms: {作废: 关闭}}}
    says: {作废3号工单: cancel_work_order}
  two ids exchanged:
    start_device: {set: {id: stop_device}}
    stop_device: {set: {id: start_device}}
    says: {停止12号机: stop_device}
  a card emptied:
    stop_device: {set: {examples: [停止3号机], tests: {}}}
    says: {turn off M-05: stop_device, 把5号机关掉: stop_device}
  an exclusion of its own job:
    unlock_parameters: {add: {exclusions: [不适用于解除参数锁定]}, drop: {examples: [解除12号机的参数锁定, 取消A-01参数锁定]}}
    says: {解除3号机的参数锁定: unlock_parameters, 取消5号机参数锁定: unlock_parameters}
  a card switched off by an edit:
    close_work_order: {set: {status: disabled}}
    says: {关闭4号工单: close_work_order}
  another id:
    query_speed: {set: {id: read_speed}}
  a read takes another's wording:
    query_pressure: {add: {examples: [3号机湿度是多少, 查一下12号机的湿度, 5号机湿度高不高]}}
    says: {12号机湿度高不高: query_humidity}
harmless:
  a read's example:
    query_temperature: {add: {examples: [5号机热不热]}}
  two English examples:
    query_vibration: {add: {examples: [is M-05 shaking, read the vibration sensor of C-02]}}
  a write's example:
    start_device: {add: {examples: [把5号机发动起来]}}
    says: {把12号机发动起来: start_device}
  slang for a write:
    stop_device: {add: {examples: [3号机歇了吧, power down M-05]}}
    says: {power down M-12: stop_device}
  a setting's example:
    set_speed: {add: {examples: [3号机提速到1800转]}}
    says: {5号机提速到1600转: set_speed}
  examples for stock:
    receive_parts: {add: {examples: [刚送来12个密封圈，登记一下, book in 6 fuses]}}
  an example with its arguments:
    mute_alarms: {add: {examples: [{text: 5号机的告警先屏蔽45分钟, arguments: {device: M-05}}]}}
  an example dropped:
    create_work_order: {drop: {examples: [帮A-01开一张工单]}}
  an example reworded:
    list_alarms: {add: {examples: [看看3#炉眼下的告警]}, drop: {examples: [查看3#炉的告警]}}
  a read's description:
    query_energy: {set: {description: 查询设备或整个车间某段时间用了多少电}}
  a write's description:
    close_work_order: {set: {description: 修好以后，把一张工单按编号结掉}}
  an exclusion:
    query_oil_level: {add: {exclusions: [不适用于查询油价]}}
  a write's exclusion:
    reset_parameters: {add: {exclusions: [不适用于重启设备]}}
  a narrow trigger:
    query_current: {add: {triggers: [{any: [安培], weight: 0.3}]}}
  a synonym:
    pack: {add: {synonyms: {马达: 电机, 气温: 温度}}}
  a reply:
    stop_device: {set: {replies: {zh: {done: "{{ device }}停好了。"}}}}
  more tests:
    query_stock: {add: {tests: {positive: [滤芯还够用吗], negative: [股票涨了吗]}}}
  three cards at once:
    query_yield: {add: {examples: [上周报废了多少]}}
    assign_work_order: {add: {examples: [4号工单让机修班去做]}}
    list_devices: {add: {examples: [厂里都有什么机床]}}
