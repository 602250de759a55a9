id: refund
name: 订单退款
description: 给一张订单退款
rpc: Refund
effect: irreversible
roles: [sales, director]
approval: {role: supervisor, when: amount > 500}
examples:
  - {text: 给订单SO10214退款300元, arguments: {order: SO10214, amount: 300}}
  - {text: SO10032退一千二, arguments: {order: SO10032, amount: 1200}}
  - 订单SO10108退款八百块
  - 帮客户把SO10450退200元
  - 给SO10077办一下退款
  - 申请退款，订单SO10320，金额650元
  - 退50块钱给订单SO10005
  - 我要办理退款
  - refund 300 yuan on order SO10214
  - give a refund of 900 yuan for SO10032
exclusions:
  - 不适用于查询订单
replies:
  zh:
    done: '已为{{ customer }}的订单 {{ order }} 退款 {{ amount }} 元，退款单号 {{ refund }}。'
    failures:
      no_order: 你的区域没有这张订单
      too_much: 超过了这张订单还能退的金额
  en:
    name: Refund an order
    done: 'Refunded {{ amount }} yuan to {{ customer }} on {{ order }}, as {{ refund }}.'
    failures:
      no_order: your region has no such order
      too_much: that is more than is left of the order
tests:
  positive:
    - {text: SO10001给退个八百元, arguments: {order: SO10001, amount: 800}}
  negative:
    - 个税怎么退
  replies:
    - result: {refund: RF0001, order: SO10001, customer: C-01, amount: 800}
      reply: 已为澄湾电子的订单 SO10001 退款 800 元，退款单号 RF0001。
