id: list_orders
name: 列出订单
description: 列出所有订单
rpc: ListOrders
effect: read
examples: [列出所有订单, 看看订单列表, 有哪些订单]
