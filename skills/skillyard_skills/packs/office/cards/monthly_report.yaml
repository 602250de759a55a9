id: monthly_report
name: 生成销售月报
description: 生成一个月的销售报表，得到一份 Excel 文件
rpc: MonthlyReport
effect: read
job: true
timeout: 600
restrict:
  regions: {attribute: 区域, exempt_roles: [director]}
examples:
  - 生成上个月的月报
  - 做一份销售月报
  - 帮我出一下十一月的销售报表
  - 跑一下本月的报表
  - 给我做个华东的月度报表
  - 我要上月的销售月报
  - 导出八月份的月报
  - 整理一份月度销售报告
  - make last month's sales report
  - generate the monthly report
exclusions:
  - 不适用于只查销售额
  - 不适用于发送文件
replies:
  zh:
    done: '{{ span }} 的销售月报做好了。'
  en:
    name: Make the monthly sales report
    done: 'The sales report for {{ span }} is ready.'
tests:
  positive:
    - 出个上个月的销售报表
  negative:
    - 这个月有几天假
