id: query_humidity
name: 查询湿度
description: 查看一台烘箱里的湿度
rpc: QueryHumidity
effect: read
examples: [1号烘箱湿度多少, 2号烘箱里面潮不潮, 查一下1号烘箱的湿度]
tests:
  positive: [2号烘箱现在的湿度, 看看1号烘箱湿度]
