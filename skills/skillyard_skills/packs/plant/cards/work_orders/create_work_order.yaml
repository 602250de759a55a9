id: create_work_order
name: 创建维修工单
group: work_orders
rpc: CreateWorkOrder
effect: irreversible
description: 为一台设备创建一张维修工单
examples:
  - 给3号机建个维修工单
  - 12号机报修
  - 帮A-01开一张工单
  - 2号空压机坏了，叫人来修
  - 创建5号机的工单
  - create a work order for M-03
exclusions:
  - 不适用于查询、关闭或取消工单
replies:
  zh:
    done: '已为{{ device }}创建 {{ order }} 号工单。'
  en:
    name: Create a work order
    done: 'Work order {{ order }} was created for {{ device }}.'
tests:
  positive:
    - 给5号机报个修
    - 冷却泵漏水，建张工单
    - 12号机开个维修单
  negative:
    - 有哪些工单没完成
    - 关闭2号工单
