id: unlock_panel
name: 解锁面板
description: 用密码解锁操作面板
rpc: UnlockPanel
effect: write
examples: [用密码1234解锁面板, 解锁面板密码5678, 面板解锁口令是4321]
tests:
  positive: [密码9999解锁面板]
