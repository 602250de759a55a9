id: pay
name: 拨款
description: A write that runs at once, or for some values needs approval.
rpc: Pay
effect: write
approval: {role: boss, seconds: 600, when: (job + level) % 2 == 0}
examples: [按100档拨款1000号, pay job 1000 at level 100]
replies:
  zh: {done: '已拨款 {{ job }} 号，{{ level }} 档。'}
  en: {name: pay, done: 'Done: pay {{ job }} at {{ level }}.'}
