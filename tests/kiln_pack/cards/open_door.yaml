id: open_door
name: 打开箱门
description: 打开一台烘箱的门
rpc: OpenDoor
effect: irreversible
roles: [engineer]
examples: [打开1号烘箱的门, 把2号烘箱门打开, 1号烘箱开门]
tests:
  positive: [开一下2号烘箱的门]
