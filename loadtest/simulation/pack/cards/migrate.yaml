id: migrate
name: 迁移
description: A long, irreversible write that needs approval.
rpc: Migrate
effect: irreversible
approval: {role: boss, seconds: 600}
job: true
timeout: 30
examples: [按100档迁移1000号, migrate job 1000 at level 100]
replies:
  zh: {done: '已迁移 {{ job }} 号，{{ level }} 档。'}
  en: {name: migrate, done: 'Done: migrate {{ job }} at {{ level }}.'}
