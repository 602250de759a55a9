id: refund
name: 退款
description: An irreversible write that always needs approval.
rpc: Refund
effect: irreversible
approval: {role: boss, seconds: 600}
examples: [按100档退款1000号, refund job 1000 at level 100]
replies:
  zh: {done: '已退款 {{ job }} 号，{{ level }} 档。'}
  en: {name: refund, done: 'Done: refund {{ job }} at {{ level }}.'}
