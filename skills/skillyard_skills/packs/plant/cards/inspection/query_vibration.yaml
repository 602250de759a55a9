id: query_vibration
name: 查询振动
group: inspection
rpc: QueryVibration
effect: read
description: 查询一台设备当前的振动读数
examples:
  - 3号机振动多少
  - 12号机抖得厉害吗
  - 看一下2号空压机的震动值
  - 查5号机当前振动
  - how much does M-03 vibrate
exclusions:
  - 不适用于查询转速
replies:
  zh:
    done: '{{ device }}当前振动 {{ vibration }} mm/s。'
  en:
    name: Read the vibration
    done: 'The vibration of {{ device }} is {{ vibration }} mm/s.'
tests:
  positive:
    - 5号机振动大不大
    - 冷却泵震动厉害吗
    - 报一下12号机的振动值
  negative:
    - 5号机转速多少
    - 手机调成振动
