id: tidy
name: 清理
description: 清理临时数据
rpc: Tidy
effect: write
examples: [清理临时数据]
internal: true
