id: query_target
name: 查询目标温度
description: 查看一台烘箱的目标温度
rpc: QueryTarget
effect: read
replies:
  zh: {done: '目标温度 {{ value }}'}
examples: [1号烘箱目标温度是多少, 2号烘箱设的多少度, 查一下1号烘箱的设定温度]
tests:
  positive: [2号烘箱的目标温度是几度, 看看1号烘箱设定温度]
