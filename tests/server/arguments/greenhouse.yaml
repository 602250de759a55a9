# A model-written tools list, and sentences for it. They are said on Friday 2027-01-08 at 15:30.
tools:
  - name: read_moisture
    description: 查询一个大棚现在的土壤水分
    effect: read
    examples: [一号棚土壤水分多少, 看看番茄棚的土干不干, 11号棚含水量]
    parameters: &house_only
      required: [house]
      properties:
        house: &house
          description: 大棚
          enum: [G-1, G-2, G-11]
          x-aliases: {G-1: [1号棚], G-2: [2号棚, 番茄棚], G-11: [11号棚]}
  - name: read_pump
    description: 查询一个大棚的水泵是否在工作
    effect: read
    examples: [1号棚水泵在转吗, 2号棚的水泵什么状态, 11号棚水泵开着没]
    parameters: *house_only
  - name: stop_pump
    description: 关停一个大棚的水泵
    effect: irreversible
    examples: [关掉1号棚的水泵, 2号棚水泵停了它, 停止11号棚水泵]
    parameters: *house_only
  - name: irrigate
    description: 给一个大棚浇一段时间的水
    effect: irreversible
    examples: [给1号棚浇水10分钟, 番茄棚灌溉半小时, 11号棚浇二十分钟水]
    parameters:
      required: [house, minutes]
      properties:
        house: *house
        minutes: {type: integer, description: 时长, x-unit: minute, minimum: 1, maximum: 3000}
  - name: set_heating
    description: 设定一个大棚的加热温度
    effect: write
    examples: [1号棚加热温度设为18度, 把2号棚的暖气调到22度, 11号棚供暖改成15度]
    parameters:
      required: [house, target]
      properties:
        house: *house
        target: {type: number, description: 加热温度, x-unit: celsius, minimum: -10, maximum: 40}
  - name: set_lamps
    description: 打开或关闭一个大棚的补光灯
    effect: write
    examples: [打开1号棚的补光灯, 2号棚补光灯关掉, 给11号棚开灯]
    parameters:
      required: [house, lamps]
      properties: {house: *house, lamps: {type: boolean, description: 补光灯}}
  - name: harvest_history
    description: 查询一段时间的采收记录
    effect: read
    examples: [昨天的采收记录, 本周摘了多少, 查上个月的收成]
    parameters:
      properties: {period: {type: string, format: interval, description: 时间段}}
  - name: book_spraying
    description: 预约某一天给大棚打药
    effect: irreversible
    examples: [给1号棚预约明天打药, 2号棚周五安排喷药, 11号棚的打药定在4月2日]
    parameters:
      required: [house, day]
      properties: {house: *house, day: {type: string, format: date, description: 日期}}
  - name: remind
    description: 在某个时刻提醒一件事
    effect: write
    examples: [明天八点提醒我, 定个下午三点的提醒, remind me at 9am tomorrow]
    parameters:
      required: [at]
      properties:
        at: {type: string, format: date-time}
        note: {type: string, description: 备注}
  - name: order_seed
    description: 订购种子
    effect: irreversible
    examples: [订500包种子, 买两百包菜种, order 30 packets of seed]
    parameters:
      required: [count]
      properties: {count: {type: integer, description: 数量}}
  - name: comment
    description: 给一张任务单留言
    effect: irreversible
    examples: [给任务3留言：已完成, 任务单5写一条留言, 任务8加句话]
    parameters:
      required: [task_id, note]
      properties:
        task_id: {type: integer, description: 任务编号}
        note: {type: string, description: 留言}

# [skill, sentence, the values of some arguments, or the code of the first problem].
# An interval's ends are written without their seconds and offset.
arguments:
  - [order_seed, 订1.2万包, {count: 12000}]
  - [order_seed, 订 三千 二百 五十, {count: 3250}]
  - [order_seed, 订四十双, {count: 40}]
  - [order_seed, order two dozens, {count: 24}]
  - [order_seed, order 2 thousand 5 hundred and 40, {count: 2540}]
  - [order_seed, order sixty - four, {count: 64}]
  - [order_seed, 订三兆, INEXACT]
  - [order_seed, order 4M, INEXACT]
  - [order_seed, order 7mn, INEXACT]
  - [order_seed, 订十几包, INEXACT]
  - [irrigate, 1号棚浇三刻钟, {house: G-1, minutes: 45}]
  - [irrigate, 11号棚浇一小时零五分, {house: G-11, minutes: 65}]
  - [irrigate, water G-2 for two and half hours, {minutes: 150}]
  - [irrigate, water G-2 for one and a quarter hours, {minutes: 75}]
  - [irrigate, water G-2 for a full day, {minutes: 1440}]
  - [irrigate, 紧急给1号棚浇5分钟, {minutes: 5}]
  - [irrigate, 1号棚浇两百 五分钟, INEXACT]
  - [irrigate, 1号棚浇90秒, WRONG_TYPE]
  - [irrigate, 1号棚浇一个月, INEXACT]
  - [stop_pump, 1号棚等全部水泵都停, UNUSED]
  - [set_lamps, 把番茄棚的补光灯打开, {lamps: true}]
  - [set_lamps, 1号棚关灯, {lamps: false}]
  - [set_lamps, 1号棚补光灯调一下, MISSING]
  - [comment, 任务4分给别人，留言：Ｐ３阀门 漏水, {task_id: 4, note: Ｐ３阀门 漏水}]
  - [comment, "add a note to task id 6: Leaves are yellow", {task_id: 6, note: Leaves are yellow}]
  - [harvest_history, 上周摘了几筐, {period: 2026-12-28T00:00/2027-01-04T00:00}]
  - [harvest_history, 上个月收了多少公斤, {period: 2026-12-01T00:00/2027-01-01T00:00}]
  - [harvest_history, 去年第三季度的收成, {period: 2026-07-01T00:00/2026-10-01T00:00}]
  - [harvest_history, 12月28日到1月2日的记录, {period: 2026-12-28T00:00/2027-01-03T00:00}]
  - [harvest_history, 最近3天的记录, {period: 2027-01-05T15:30/2027-01-08T15:30}]
  - [harvest_history, 昨天下午的记录, {period: 2027-01-07T12:00/2027-01-07T18:00}]
  - [harvest_history, 周一以来的记录, {period: 2027-01-04T00:00/2027-01-08T15:30}]
  - [harvest_history, harvest for the month, {period: 2027-01-01T00:00/2027-02-01T00:00}]
  - [harvest_history, from May to July 2026, {period: 2026-05-01T00:00/2026-08-01T00:00}]
  - [harvest_history, harvest last work week, {period: 2026-12-28T00:00/2027-01-02T00:00}]
  - [harvest_history, 上周末的收成, {period: 2027-01-02T00:00/2027-01-04T00:00}]
  - [harvest_history, 月底前后的记录, INEXACT]
  - [harvest_history, 昨晚的记录, INEXACT]
  - [book_spraying, 1号棚下周二打药, {day: "2027-01-12"}]
  - [book_spraying, 1号棚周一打药, {day: "2027-01-11"}]
  - [book_spraying, 1号棚大后天打药, {day: "2027-01-11"}]
  - [book_spraying, spray G-1 on the first Monday of next month, {day: "2027-02-01"}]
  - [book_spraying, spray G-1 on 25/3/2027, {day: "2027-03-25"}]
  - [book_spraying, spray G-1 on 4/3/2027, AMBIGUOUS]
  - [book_spraying, 1号棚腊月初八打药, INEXACT]
  - [book_spraying, 1号棚4月31日打药, WRONG_TYPE]
  - [remind, 明晚八点半提醒我, {at: "2027-01-09T20:30:00+08:00"}]
  - [remind, 四十分钟后提醒我, {at: "2027-01-08T16:10:00+08:00"}]
  - [remind, remind me tomorrow at 7p, {at: "2027-01-09T19:00:00+08:00"}]
  - [remind, remind me at the end of tomorrow, {at: "2027-01-09T23:59:59+08:00"}]
  - [remind, 明天3点提醒我, AMBIGUOUS]
  - [remind, 明天提醒我, INEXACT]

# [sentence, what `route` gives]. `acts` lists the skills that would run or be confirmed.
routed:
  - [２號棚土壤水份多少？, {acts: [read_moisture], arguments: {house: G-2}}]
  - [十一号棚的含水量咋样, {acts: [read_moisture], arguments: {house: G-11}}]
  - [把1号棚加热温度从16改成十九点五, {acts: [set_heating], arguments: {house: G-1, target: 19.5}}]
  - [番茄棚暖气调到零下二度, {acts: [set_heating], arguments: {house: G-2, target: -2}}]
  - [给11号棚浇水一个半小时, {acts: [irrigate], arguments: {house: G-11, minutes: 90}}]
  - [麻烦把2号棚水泵关掉好吗, {acts: [stop_pump], decision: confirm}]
  - [关掉水泵, {skill: stop_pump, decision: ask_argument}]
  - [关掉21号棚的水泵, {skill: stop_pump, decision: ask_argument}]
  - [1号棚加热温度设为九十度, {skill: set_heating, decision: ask_argument}]
  - [1号棚加热温度调高3度, {acts: []}]
  - [2号棚水泵关了没有, {acts: [read_pump]}]
  - [谁把1号棚的补光灯打开的, {acts: []}]
  - [假如给1号棚浇水30分钟会涝吗, {acts: []}]
  - [1号棚的水泵先不要关, {acts: []}]
  - [番茄棚不用打药了, {acts: []}]
  - [不是关水泵，是查1号棚的土壤水分, {acts: [read_moisture]}]
  - [打开2号棚的补光灯，然后给2号棚浇水5分钟, {acts: [set_lamps, irrigate]}]
  - [下班一起去打球, {decision: reject}]
  - ["9787111111115", {decision: reject}]
