id: set_target
name: 设定目标温度
description: 修改一台烘箱的目标温度
rpc: SetTarget
effect: write
examples: [把1号烘箱调到120度, 2号烘箱目标温度改成80, 1号烘箱温度设为150度]
tests:
  positive: [2号烘箱给我改到九十度]
