id: count_sales
name: 统计销量
description: 统计一个区域的销量
rpc: CountSales
effect: read
examples: [统计销量, 销量有多少, 算一下销量]
restrict: {region: 区域}
