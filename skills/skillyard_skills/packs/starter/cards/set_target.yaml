id: set_target
name: 设定烘箱温度
description: 修改一台烘箱的目标温度
rpc: SetTarget
effect: write
examples:
  - 把1号烘箱调到120度
  - 2号烘箱目标温度改成80
  - 1号烘箱温度设为150度
  - set oven 1 to 120 degrees
  - change the target of oven 2 to 80
exclusions:
  - 不适用于查询目标温度
replies:
  zh:
    done: '{{ oven }}的目标温度已设为 {{ target }}°C。'
  en:
    name: Set an oven's target
    done: 'The target of {{ oven }} is now {{ target }}°C.'
tests:
  positive:
    - 2号烘箱给我改到九十度
  negative:
    - 2号烘箱是不是坏了
