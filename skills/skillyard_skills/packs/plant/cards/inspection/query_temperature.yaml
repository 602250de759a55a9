id: query_temperature
name: 查询温度
group: inspection
rpc: QueryTemperature
effect: read
description: 查询一台设备当前的温度读数
examples:
  - 3号机温度多少
  - 12号机现在多少度
  - 看一下3#炉的温度
  - A-01烫不烫
  - 查2号空压机当前温度
  - what is the temperature of M-03
  - how hot is F-03
exclusions:
  - 不适用于查询湿度
  - 不适用于查询或修改温度阈值
mistakes:
  - 问当前多少度是查温度，问上限多少度是查阈值
replies:
  zh:
    done: '{{ device }}当前温度 {{ temperature }}°C。'
  en:
    name: Read the temperature
    done: 'The temperature of {{ device }} is {{ temperature }}°C.'
tests:
  positive:
    - 5号机这会儿几度
    - 冷却泵温度高不高
    - 报一下一线主控的温度
  negative:
    - 5号机湿度多少
    - 5号机温度阈值改成70
