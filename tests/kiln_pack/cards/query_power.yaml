id: query_power
name: 查询耗电
description: 查看一台烘箱今天用了多少电
rpc: QueryPower
effect: read
examples: [1号烘箱用了多少电, 查一下2号烘箱的耗电量, 1号烘箱电表读数]
tests:
  positive: [2号烘箱耗电多少]
