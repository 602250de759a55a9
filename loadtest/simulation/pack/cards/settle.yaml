id: settle
name: 结算
description: A composite whose last step may need approval.
rpc: Settle
steps:
  - {skill: ship, arguments: {job: job, level: level}}
  - {skill: pay, arguments: {job: job, level: level}}
result: {job: job, level: level}
examples: [按100档结算1000号, settle job 1000 at level 100]
replies:
  zh: {done: '已结算 {{ job }} 号，{{ level }} 档。'}
  en: {name: settle, done: 'Done: settle {{ job }} at {{ level }}.'}
