id: query_speed
name: 查询转速
group: inspection
rpc: QuerySpeed
effect: read
description: 查询一台设备当前的转速读数
examples:
  - 3号机转速多少
  - 12号机现在每分钟多少转
  - 看一下2号空压机的转速
  - 5号机转得多快
  - 查A-01当前转速
  - 3号机现在的转速是多少
  - what is the speed of M-03
  - M-12 speed now
  - how many rpm is C-02 doing
exclusions:
  - 不适用于设定转速
triggers:
  - {any: [调到, 调成, 改到, 改成, 设为, 设成, set, change], weight: -0.4}
replies:
  zh:
    done: '{{ device }}当前转速 {{ speed }} 转/分。'
  en:
    name: Read the speed
    done: The speed of {{ device }} is {{ speed }} rpm.
tests:
  positive:
    - 5号机转速是多少
    - 冷却泵这会儿跑多少转
    - 报一下12号机的转速
  negative:
    - 5号机转速调到900
    - 网速怎么这么慢
