id: query_sales
name: 查询销售额
description: 查询一个区域在一段时间内的销售额和订单明细
rpc: QuerySales
effect: read
restrict:
  regions: {attribute: 区域, exempt_roles: [director]}
examples:
  - 这个月销售额多少
  - 查一下华东上个月的销售额
  - 华南上周卖了多少
  - 看看我们区本季度的业绩
  - 昨天有哪些订单
  - 列出华北本月的订单
  - 上个月的销售明细给我看看
  - 今年的营业额是多少
  - 最近七天销售情况怎么样
  - what were the sales last month
  - how much did South China sell this week
  - list yesterday's orders
exclusions:
  - 不适用于生成月报
  - 不适用于查询单个订单
replies:
  zh:
    done: '{{ regions | join("、") }} {{ span }} 的销售额是 {{ "{:,.2f}".format(total) }} 元。'
    empty: '{{ regions | join("、") }} {{ span }} 没有订单。'
  en:
    name: Show sales
    done: 'Sales in {{ regions | join(", ") }}, {{ span }}: {{ "{:,.2f}".format(total) }} yuan.'
    empty: 'No orders in {{ regions | join(", ") }}, {{ span }}.'
tests:
  now: 2026-03-18T10:00:00+08:00
  positive:
    - text: 上个月华东卖了多少钱
      arguments: {regions: [EAST], period: 2026-02-01T00:00:00+08:00/2026-03-01T00:00:00+08:00}
    - 本周的订单列一下
  negative:
    - 今天天气怎么样
