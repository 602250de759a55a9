id: survey
name: 盘点
description: A long read.
rpc: Survey
effect: read
job: true
timeout: 30
examples: [按100档盘点1000号, survey job 1000 at level 100]
replies:
  zh: {done: '已盘点 {{ job }} 号，{{ level }} 档。'}
  en: {name: survey, done: 'Done: survey {{ job }} at {{ level }}.'}
