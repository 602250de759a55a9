id: set_target
name: 设定烘箱温度
description: 设定一台烘箱的目标温度
rpc: SetTarget
effect: write
examples:
  - 把1号烘箱调到120度
  - set oven 1 to 120 degrees
replies:
  zh:
    done: '{{ oven }}的目标温度是 {{ target }}°C。'
    failures:
      door_open: 箱门没有关
