id: get_manual
name: 获取手册
description: 获取员工手册
rpc: GetManual
effect: read
examples: [给我员工手册, 我要员工手册, 查看员工手册]
