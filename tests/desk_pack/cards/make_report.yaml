id: make_report
name: 生成月报
description: 生成本月的月报
rpc: MakeReport
effect: read
examples: [生成月报, 做一份月报, 出一下月报]
job: true
