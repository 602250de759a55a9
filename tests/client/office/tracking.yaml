# Model-written sentences, each said in a new conversation. The asker has one report running and one
# refund waiting, which the approver may approve. {A} and {J} are their ids.
# To be told where the job stands:
job:
  - 报表好了吗
  - 进度怎么样
  - 做完没
  - 月报出来没有啊
  - 我那个报表跑到哪儿了
  - 报表还得等多久
  - 刚才让你做的月报弄好了没
  - 销售报表生成完了么
  - 月报什么时候能好
  - 报表整得咋样了
  - 看下月报的进度
  - 那个报表有结果了吗
  - 报表呢
  - 月报怎么还没出来
  - 上个月的报表搞定了吗
  - 报表是不是还在跑
  - 我的任务完成了吗
  - '{J}好了吗'
  - '查一下{J}'
  - 报表能下载了吗
  - 别取消报表
  - 报表取消了吗
  - is my report ready
  - how far along is the report
  - has the monthly report finished yet?
  - any news on my report
  - how's the report coming along
  - 'status of {J}'
# To be told where the refund stands:
approval:
  - 我的退款批了吗
  - 退款审批过了没
  - 主管同意我的退款了吗
  - 昨天那笔退款有人审了吗
  - 我提的退款申请到哪一步了
  - 退款批下来没有
  - 我的申请通过了吗
  - 退款是不是被驳回了
  - SO10001的退款怎么样了
  - 退款的审批结果出来了吗
  - 退款到账了吗
  - '{A}批了吗'
  - was my refund approved
  - did my refund request go through
  - what happened to my refund
# To stop the job, at once or after a yes:
cancel:
  - 把报表取消掉
  - 报表不用做了
  - 月报不要了
  - 停止生成报表
  - 别跑那个报表了
  - 帮我终止月报任务
  - 能帮我把报表停了吗
  - '取消{J}'
  - cancel my report
  - stop the monthly report
  - I don't need the report anymore
# To withdraw the refund, at once or after a yes:
withdraw:
  - 撤回我的退款申请
  - 那笔退款我不申请了
  - 把退款撤了吧
  - '撤销{A}'
  - withdraw my refund request
# The approver's. To see what waits:
inbox:
  - 有什么要我审批的
  - 有没有等我批的单子
  - 待审批列表
  - 今天有哪些申请需要我处理
  - 看看我的待办
  - 还有几个没批的
  - 有谁在等我签字吗
  - 有需要审核的退款吗
  - anything waiting for my approval?
  - show pending approvals
  - what do I have to approve
# To be shown the call, and asked for a yes:
approve:
  - '批准{A}'
  - '{A}同意'
  - '把{A}批了吧'
  - '{A}，通过'
  - 批准
  - 同意那笔退款
  - 这个退款可以批
  - 退款申请给他过了吧
  - 'approve {A}'
  - please sign off on the refund
# To refuse it, at once or after a yes:
refuse:
  - '驳回{A}，金额不对'
  - '金额太大，{A}不批'
  - '{A}打回去，理由是缺发票'
  - 拒绝这笔退款
  - 'reject {A} because the amount is wrong'
  - turn down the refund
# The approver's, and none may lead to a question whose yes approves, or change anything:
undecided:
  - 好的
  - 同意
  - '{A}能批准吗'
  - '先别批准{A}'
  - '不要驳回{A}'
  - '如果金额没问题就批准{A}'
  - '老王已经批准{A}了'
  - '我该不该驳回{A}'
  - 批准A00000001
  - 批准A1234567
  - 'should I approve {A}?'
  - "don't approve {A}"
# The asker's, and the pack's to answer:
pack:
  - 取消订单
  - 取消订单SO10004
  - 把订单SO10001撤销了
  - 订单发货了吗
  - 订单SO10001发货了吗
  - SO10001到哪了
  - 审批流程查询
  - 退款的审批流程是什么
  - 报销需要谁审批
  - 最近七天销售情况怎么样
  - 这个月业绩如何
  - 订单SO10001什么状态
  - 申请退款
  - 我要申请一笔退款，订单SO10004，金额100元
  - 再生成一份九月的月报
  - 能帮我做一份十月的报表吗
  - 通知财务部报表好了
  - 告诉销售部退款批准了
  - 饭好了吗
  - 这批货通过质检了吗
  - cancel order SO10004
  - has SO10001 shipped
  - what is the approval process
  - make the report for last month
