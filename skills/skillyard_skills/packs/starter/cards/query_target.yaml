id: query_target
name: 查询烘箱温度设定
description: 查询一台烘箱设定的目标温度
rpc: QueryTarget
effect: read # read, write (safe to repeat) or irreversible
examples:
  - 1号烘箱设的是多少度
  - 查一下2号烘箱的目标温度
  - 1号烘箱温度设定是多少
  - what is oven 1 set to
  - show the target temperature of oven 2
exclusions:
  - 不适用于修改目标温度
replies:
  zh:
    done: '{{ oven }}的目标温度是 {{ target }}°C。'
    failures:
      not_set: 还没有设定过温度
  en:
    name: Read an oven's target
    done: 'The target of {{ oven }} is {{ target }}°C.'
    failures:
      not_set: it has no target yet
tests: # For `skillyard eval`. No model sees them.
  positive:
    - 2号烘箱现在设了几度
  negative:
    - 明天多少度
