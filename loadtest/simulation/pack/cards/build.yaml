id: build
name: 组装
description: A long write.
rpc: Build
effect: write
job: true
timeout: 30
examples: [按100档组装1000号, build job 1000 at level 100]
replies:
  zh: {done: '已组装 {{ job }} 号，{{ level }} 档。'}
  en: {name: build, done: 'Done: build {{ job }} at {{ level }}.'}
