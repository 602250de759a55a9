id: air
name: 通风排湿
description: 给烘箱通风换气
rpc: Air
steps:
  - {skill: open_door, arguments: {oven: oven}}
result: {value: open_door.value}
examples: [给1号烘箱通风, 2号烘箱换换气, 1号烘箱通风排气]
tests:
  positive: [给2号烘箱通通风]
