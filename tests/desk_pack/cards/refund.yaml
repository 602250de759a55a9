id: refund
name: 退款
description: 给顾客退款
rpc: Refund
effect: write
examples: [退款300, 退款金额800, 给顾客退款50]
approval: {role: supervisor}
