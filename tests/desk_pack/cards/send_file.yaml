id: send_file
name: 发给财务部
description: 把文件发给财务部
rpc: SendFile
effect: write
examples: [把这个发给财务部, 发给财务部, 把文件发给财务部]
