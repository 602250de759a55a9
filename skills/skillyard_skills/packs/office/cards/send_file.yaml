id: send_file
name: 发送文件
description: 把一份文件或表格发给一个部门
rpc: SendFile
effect: irreversible
examples:
  - 把这个发给销售部
  - 发给总经办
  - 把报表发给财务
  - 这份文件转给销售部
  - 给总经办发一份
  - 把刚才的表格发到财务部
  - 将结果发送给销售部
  - send this to finance
  - forward the report to the board
exclusions:
  - 不适用于生成报表
replies:
  zh:
    done: '{{ name }} 已发给{{ department }}。'
  en:
    name: Send a file
    done: '{{ name }} was sent to {{ department }}.'
tests:
  positive:
    - 把它转发给总经办
  negative:
    - 财务部在几楼
