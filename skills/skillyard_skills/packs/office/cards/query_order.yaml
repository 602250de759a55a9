id: query_order
name: 查询订单
description: 按订单号查询一张订单的客户、金额和已退金额
rpc: QueryOrder
effect: read
examples:
  - 查一下订单SO10001
  - SO10214是哪个客户的
  - 订单SO10032金额多少
  - 看看SO10108的详情
  - 订单SO10450退了多少钱
  - SO10077是哪天下的单
  - show order SO10001
  - who placed order SO10320
exclusions:
  - 不适用于办理退款
replies:
  zh:
    done: '{{ order }}：{{ customer }}，{{ day }}，{{ amount }} 元，已退 {{ refunded }} 元。'
    failures:
      no_order: 你的区域没有这张订单
  en:
    name: Show an order
    done: '{{ order }}: {{ customer }}, {{ day }}, {{ amount }} yuan, of which {{ refunded }} refunded.'
    failures:
      no_order: your region has no such order
tests:
  positive:
    - 帮我看下SO10004这单
  negative:
    - 帮我订一张机票
