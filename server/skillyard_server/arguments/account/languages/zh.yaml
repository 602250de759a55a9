# Everything here is matched against normalized text, in which U+FFFC stands for a value's characters.

# Words that one card may have and a speaker may replace with any other of the group. A card takes up
# a group by a word of two characters or more. The groups are loose, since a write that is understood
# only through them is confirmed.
actions:
  set: 设置 设定 设为 设成 设到 调整 调节 调到 调成 调至 调为 修改 更改 改成 改为 改到 变更 更新 设 调 改 定 换 切 变成 变为 ~打到 ~打成 ~给到 ~开到 ~拉到 ~提到 ~升到 ~降到 ~加到 ~减到 ~放到 ~拧到 ~压到 ~弄到 ~弄成 ~搞到 ~搞成 ~整到 ~整成 ~拨到 ~推到 ~收到 ~关到 ~升至 ~降至 ~提至 ~提高 ~提升 ~升高 ~降低 ~上调 ~下调 ~调高 ~调低 ~调大 ~调小 ~调快 ~调慢 ~控制 ~限到 ~限制 ~切换 ~置 ~统一 ~写 ~给 ~运行 ~跑 ~放 ~填 ~转 ~标 ~打 ~→
  start: 启动 开启 打开 开机 启用 开动 开 启 起 ~运行 ~开始 ~投入 ~投运 ~投用 ~合上 ~跑 ~转起来 ~点火 ~上电 ~送电
  stop: 停止 停机 关闭 关掉 关停 关机 停掉 停运 关上 急停 停 关 ~断电 ~切断 ~断开 ~掐 ~熄 ~停车 ~下线
  pause: 暂停 挂起 搁置 中止 拦截 暂扣 停 挂 拦 扣 截 ~冻结 ~卡住 ~压住 ~按住 ~叫停 ~缓 ~放一放
  lock: 锁定 上锁 加锁 锁住 封闭 封存 封锁 冻结 停用 禁用 隔离 锁 封 ~冻 ~停 ~关 ~挂牌 ~下线
  mute: 屏蔽 静音 消音 静默 ~消声 ~消警 ~禁音 ~关掉 ~压掉 ~消 ~静
  assign: 指派 分派 分配 派给 交给 转给 转交 派工 派单 派发 改派 转派 派 交 转 分 给 让 叫 由 归 找 ~负责 ~安排 ~指定 ~接手 ~定 ~换 ~改 ~填 ~接 ~跟进 ~处理
  book: 预约 预订 预定 约 订 排 定 ~安排 ~计划 ~做 ~挂 ~放在 ~留
  issue: 领用 领取 申领 请领 领料 出库 拣货 申请 领 拿 取 发 送 要 拣 提 拉 出 补 配 调 备 ~需要 ~来
  record: 登记 记录 录入 上报 填报 补录 台账 记 录 登 报 填 ~上账 ~入账 ~提交
  create: 创建 新建 生成 发起 提交 新增 添加 建 ~开 ~提 ~下单 ~下个 ~起 ~报
  repair: 报修 维修 抢修 修理 机修 修 ~报障 ~检修
  scrap: 报废 报损 销毁 废弃 核销 损耗 货损 废 销 ~判废 ~扔 ~ng
  finish: 结单 关单 完结 办结 完工 销单 结案 结 ~结束 ~关 ~销 ~闭环
  expedite: 加急 催单 催办 催 急 ~优先 ~插队 ~紧急 ~提前
  call: 呼叫 叫 喊 ~派 ~要 ~来 ~找 ~安排
  send: 发送 发布 通知 告诉 转告 留言 发 ~说 ~提醒 ~回复 ~问
  cancel: 取消 撤销 撤回 作废 退订 撤 ~退 ~删
  release: 解除 解锁 解冻 解封 放行 解 ~取消 ~恢复 ~放开 ~撤销
  resume: 恢复 继续 重开 ~重新 ~复工 ~接着
  delete: 删除 移除 清除 删 ~去掉 ~清掉
  restart: 重启 复位 重置 ~重新启动 ~清零 ~归零
  transfer: 调拨 转移 移库 转运 调 挪 移 搬 转
  acknowledge: 确认 签收 ~收到 ~知道了 ~认领
  mark: 标记 标注 标成 标为 标 ~设为 ~设成 ~改成 ~改为 ~置为 ~挂
things:
  alarm: 告警 报警 警报 警 ~蜂鸣器 ~声音
  temperature: 温度 温 ~多少度 ~冷 ~热 ~烫
  ticket: 工单 单子 单据 单 ~活 ~任务 ~票 ~订单
  limit: 阈值 上限 门限 ~限值
  speed: 转速 速度 速 ~多快
  upkeep: 保养 维保 维护 养护
  repairer: 维修 报修 ~师傅 ~电工 ~故障 ~问题 ~毛病 ~人员
  stock: 库存 存货 存量 余量 ~有货 ~剩 ~仓库 ~库房 ~库里 ~结存 ~现货 ~够
  store: 仓库 库房 ~库 ~货 ~东西 ~料
  status: 状态 状况 ~正常 ~运行 ~在线 ~工况 ~情况
  progress: 进度 进展 ~哪一步 ~到哪 ~状态
  output: 产量 产出 ~产能 ~做了 ~生产
  phone: 电话 分机 手机 ~联系方式 ~号码
  roster: 排班 当班 值班 上班 ~在岗 ~班表 ~在班
  place: 位置 ~在哪 ~哪里 ~哪儿
  amount: 销售额 营收 营业额 ~销售 ~卖 ~业绩
  price: 价格 单价 ~多少钱 ~价钱

patterns:
  # Words that any request may hold. None changes what is asked for.
  idle:
    - '不好意思|打扰|别忘了|就[是这]样|没问题|听得[到见]|在吗|在不在|(?:早上|上午|中午|下午|晚上|大家|[你您])好|早(?=[啊呀安,])|哈喽|对了|我说|就是说|那什么|那啥|什么的|好的|收到(?!\ufffc)(?:请?回复)?|重新|没事|让?我(?:看看|想想)(?=[啊哈,.])'
    - '(?:@[\u3400-\u9fff]{0,4}?)?(?:小?助手|机器人|助理|系统)|师傅|老师|兄弟|哥们|大哥|老哥|麻烦|劳驾|劳烦|烦请|拜托|辛苦|有劳|受累|费心|[多感]谢|谢谢?|帮个?忙|请问'
    - '今天|现在|目前|当前|这会儿?|此刻|眼下|马上|立[即刻马]|即刻|赶[紧快]|抓紧|尽快|快点?|速度(?=[,把给])|火速|紧?急(?!的)|直接|[顺随][便手路]|另外|还有|然后|接着|接下来|[再也就都先还才]|所以|务必|必须|一定|统一|一[起并块律]|同时|分别|各自?|每[台个间条]|全部?|统统|暂时|临时|手动|远程|正式|开始|继续(?=\ufffc)'
    - '给我们(?:班组?|车间|组)|我们|咱们?|[我你您俺]|它们?|(?<=[送给带接推请])[他她]们?|[这那](?:[边里儿]|[个件]?[活事]儿?)|[这那]一?[个台张条项件次单批票笔间辆些位份趟组栋套根块]?|[这那]?[两俩三四五几][个台张条单票间]|该|此'
    - '一?下子?|一[个台张条次遍笔份趟轮把点声]|[个张笔份遍次]|点儿?|儿'
    - '[就即]?(?:可以|行|好|可)|需要|[想要需得]|能不能|能否|能|可不可以|好不好|行不行'
    - '进行|执行|操作|处理|安排|办理?|[做搞弄整走来去干]|过[来去]|起来|[上下出进][来去]|[掉住上起]|使?用|按照?|外加|再加上?|加上|以及|[和与及跟并且]|持续|为期|总?共|总计|合计|一共|[开提建下起填]一?[个张]'
    - '[请把将给帮替为对往向从由在于到至成是有的地之里叫]|里[头面]|[了吧啊呀哦噢喔哈嘛呗啦咯喽嘞哟呢吗哇嗯呃唉哎诶欸喂嘿]|额(?![定度外])'
    - '设备|机器|机子|机台|[编单工批型]号|资产号|号码|编码|代码|名叫|时[间长]|日期|数[量值]|目标|[设给]定值|值|(?<=[修货料库工])单子?|模式|功能|状态|任务|人员?|同志|同事'
    - '^【[^【】\ufffc]{1,10}】|\[[^\[\]]{1,8}\]|(?![❌❎❓❔⛔🚫🙅🛑✋])[\u2190-\u21ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|[()【】\[\]<>#*×&+=/_\-·]'
  # Of those, the ones that open with a verb.
  making: ['[开提建下起填][一个张]|给[我它]']
  # Verbs that turn a thing on or off. Their characters may be a card's, and they are still not its own.
  switching: ['打开|开[启机]|启[动用]|停[止机用]|关[闭掉机上]|暂停|重启|复位|锁定']
  # Words of a card that say what is acted on, and so ask for nothing.
  no_action: ['[让叫]|号.?|[工订]?单[子据]?']
  # Around an amount that is a change, which is asked about or worked out.
  changing: ['[高低快慢大小多少加减增降升涨长短提延缩]|往[上下]|原来|比|大[约概]|差不多']
  # What a sentence that looks something up may also hold.
  looking_up:
    - '查[询看找]?|[看瞧问搜找算报]|[拉调报列]一?[下出]|报给|发给?我|告诉|知道|了解|显示|统计|汇总|核实|确认|一眼|来着|到底|究竟|大概|实时|实际|现有|剩余|最新|今日|刚才'
    - '(?:百分之)?(?:多少|几)|多[久高大长快]|怎么样?|如何|什么样?|哪[个些里儿位天]?|谁|是否|是不是|有没有|没有?|不|样'
    - '情况|状况|数据|信息|数字|读数|详情|明细|记录|日志|档案|资料|历史|进展|总览|概况|文件|表格|列表|清单|结果|报表|翻|总[数量额]|[数量]|整[天周月年]|全[天月年]|地方|时候|方面|公司|全[厂国场]'
  ordering_a_look: ['(?:请|麻烦|帮[我忙]|赶紧)*[查看]']
  asks: ['[查看瞧问搜吗呢几哪谁?]|多[少久高大长快]|怎么|如何|什么|是否|没有?[啊呀]?$|(.)[不没]\1|[拉调报列]一?[下出]|[报发]给?我|告诉我|知道|统计|显示|我要|给我']

  # Words that make a sentence something else than a request to do it now.
  undoing:
    - '(?<!无法|不能|没法)(?:取消|撤[销回掉了单下]|作废|解[除锁封开绑]|恢复|还原|回[滚退]|退[回掉还库订单料货]|删[除掉了]|去掉|收回|放[行开]|重新?[开启]|重新打开|改期|归还|复[工产机]|冲[回销红]|红冲)(?!不)'
  delegating:
    - '通知|告[诉知]|转[告达]|提醒|翻译|译成|[英中日][语文]|怎么[说写]|说一?[声下句]|[讲招]一声|打个?(?:电话|招呼)|发个?[消信]息|微信|短信|邮件|群里|问问|问一?下|请示|起草|草拟|拟[个一份]|写[个一封份句上下进]|记[一句]句|[记写]一条|交接(?:本|记录|班)|便[条签]|备忘|日志|公告|造句|[念读]一'
    - '[让叫喊找][老小他她]|(?<!就是|.我)[说讲称]过?[,:]|要求[,:]|建议'
  postponing:
    - '如果|假如|假设|要是|万一|倘若|若(?!干)|一旦|的话|除非|只要|否则|等(?![不级于了等])|待[会命]|[过晚迟][一]?[会点些]|一会|稍[后晚]|回头|改天|有空|得空|到时|的时候|[之以][后前]|[上下交换接]班(?=[前后时再就把给]|[以之][前后])|每[天日晚周月次隔逢小]|定时|完了?(?=[再就后把给])|[了好]再|了就(?![行好可])|(?:^|(?<=,))到了?(?=[^,]{1,6}[,就再])'
  forbidding: ['(?<![级区类个分特识性差])别(?![的人忘])|不[用要必准许让得想需]|(?<!能)不能|无需|没必要|禁止|严禁|[先暂]不|暂时不|算了|勿']
  reporting: ['已经?|刚[才刚]?|曾经?|正在|自[己动](?=[把将升降调停关开])|完毕|过了|(?<![对好])了(?=\ufffc)|昨[天晚]|早就|是(?=[^,;是]{1,30}的[.!]?$)']
  done: ['[好完过]了']
  asking_about: ['吗|[么嘛]$|\?|为什么|(?:怎么|谁|哪)(?!.{0,3}[都也])|多[少久]|是不是|是否|有没有|要不要|会不会|行不行|用不用|什么']
  # Words that make a call reach further than, or not as far as, the things that it names.
  excluding: ['(?<![解消清排删移拆去切])除(?![湿尘霜冰雾臭垢锈草菌])[了去掉]?|[以之]外|排除|不[含算]|不包[括含]|其[他它余]|旁边|隔壁|相邻|(?<=[\ufffc的])(?:徒弟|师父|领导|上级|下属|主管|搭档|家属|老[婆公板])']
  # Before a read's value, these ask for all but it. The second kind does so only for a filter:
  # 没有带鱼了吗 asks about 带鱼.
  other_than: ['(?:(?<!是)不是|(?<!在)不在|不属于|不归|非)(?=\ufffc)']
  lacking: ['(?:(?<!有)没有?|未|不)(?=\ufffc)']

  # What makes words a statement, and so perhaps the reason for a request.
  stating: ['[不没无未了刚太很挺]|已|(?<!还)有(?![\ufffc劳])|老是|总是|一直|好像|要(?![是不])|因为|由于|为了|[过偏][高低大小快慢热冷]|超[标温限]|异常|故障|[漏坏堵卡]']
  # Those that also do so with no pause after them. 刚才老王把 opens a report, and no request.
  complaining: ['^因为|^由于|^为了|[不没无了太很]|有[点些]|老是|总是|一直|[过偏][高低大小快慢热冷]|超[标温限]|异常|故障|[漏坏堵卡]']
  # What opens a reason, and where the request may then begin.
  because: ['因为|由于|为了']
  ordering_a_change: ['[把将]']
  # Who asks for goods may be named before these, with no pause.
  requisitioning: ['需?要领|[申请]领']
  # After a verb, this makes it a description of something: 报损的那6条.
  describing: ['过?的(?=[这那\ufffc])']
  # Words that open a command, and no statement.
  ordering: ['^[^,;]*[把将]|^(?:请|帮我|先)?(?:查|看一?[下看])']
  commanding: ['顺便|另外|然后|接着|还有把']
  # Where a request may begin after its reason, with no pause between them.
  reason_end: ['(?<=了)(?<![忘为除得]了)(?![吧啊呀,])|(?=赶[紧快]|快点?[把给去叫停关]|麻烦|请[把将给帮]|帮[我忙]|所以)|(?<=太.)(?=[把将])']
  # With no pause after them, these govern the words that follow: 没让你赶紧停.
  governing: ['[不没别未][^了]{0,3}[让叫要用必能会该法准许说想敢得][你我他她]?们?$|[不没别未][你我]?$']
  # In a remark after a command, these are about the command.
  about_it: ['^[这那](?![边里台])|是[^是]{0,20}的$|[行可]不|不行|不对|错了|玩笑|^都?(?:完成|搞定|[弄办做搞]?好)了']
  # At the edges of a reason or a symptom, these belong to the request.
  # In a text, what tells when something happened, and puts nothing off: 冻住以后分层了.
  narrating: ['(?:[之以][后前]|的时候)(?![^,;]{0,12}[再才])(?=[^,;]{3})']
  # Before a name, these hand something to it, and are no part of a symptom.
  handing_over: ['(?:[让叫喊找]|[派交转分]给)\ufffc']
  third_person: ['(?<!其)[他她]']
  quoting: ['说,?$']
  # Around the verb of a message or a note: before whom it is for, after the verb, and before its text.
  addressing: ['[给跟对向和在往]']
  completing_verb: ['一?[下声个条句封笔]|给|[吧啊哈]']
  dictating: ['[发说记写]|告[诉知]|通知|转告|提醒|回复|留言|备[忘注]']
  # Of those, the verbs whose text needs no pause before it.
  telling: ['发|告[诉知]|通知|转告|提醒|回复|留言']
  other_opening: ['.{1,4}[说:]']
  opening_text: ['[,: ]*(?:就?说(?:一[下声])?|内容[是为]?)[,: ]*|[,: ]+']
  prose_label: ['(?:故障|问题|原因|理由|现象|症状|情况|描述|备注|事由){1,2}(?::|[是为]:?(?!不是|什么|否))']
  before_prose:
    - '一下|[吧啊呀哈哦嗯呃的,]|那[个台边]|这[个台边]|就是|因为?|由于|(?:故障|问题|原因|理由|现象|症状|情况|内容|描述|备注){1,2}(?:[是为:]|(?=..))|说(?!明)|是(?=..)|[过]来|[给把]|帮[我忙]|麻烦|请'
  after_prose:
    - '[,吧啊呀哈哦]|谢谢|麻烦了|还有'
  before_verb:
    - '的|需?要|[做走请给把先]|得(?=$)|帮[我忙]|麻烦你?|赶[紧快]|[尽]快|(?<![太很过偏不])快点?|马上|立[即刻]|所以|导致|造成|[开提建下填记报]一?[个张笔]|[叫找派来喊]个?人?(?:过?来)?|安排人?|来'
  # Beside the verb, these say that it is not asked for.
  before_no_request: ['(?:不[用要必想需]?|别|没有?|无需|必要|[犯用]不着|已经?|刚才?|再|才|[后时]|是)$']
  after_no_request: ['^(?:[了过完吗]|的(?!\ufffc)|[要得]多|是|单(?![,:]|$))']
  # After a person, what they are to do.
  purpose: ['[去来]..?|.']
  # In a description: that its list of things is open, and what the skill does not do.
  and_others: ['等(?![级待于])']
  disclaimer: ['不[可能会再][^,;.]*']
  # Between a word and the noun that it narrows, and between two things that are asked for.
  # What a total or a top list does not answer.
  reshaping: ['最[差低少小慢短]|倒数|垫底|后(?=\ufffc)|平均|各个?|每个|分别|拆|[同环]比|占比']
  # Other things to ask of one thing than how it stands.
  other_question: ['(?<=多少)钱|[用耗领卖花](?=了多少)']
  # Of those, what a read that returns money does answer.
  money: ['(?:多少)?钱|花']
  # In a label, what the names of its values may end with.
  place_head: ['车间|[部区店厂科组队站仓]']
  timely: ['[天日周月年班午晚早时点]|星期|礼拜|季度']
  # A time that is over.
  past: ['昨|前天|上个?(?:周|月|星期|礼拜)|去年']
  # The speaker as a filter.
  mine: ['(?<![帮给替诉问])我们?(?=\ufffc*的)', '我们(?=[区班组线队]|车间|部门)|(?<![帮给替诉问])我(?=[^想要看问查]了)']
  narrowing: ['的']
  joining: ['[和与及跟、]|以及|还有']
  # What is followed by a grouping, a filter or a second subject.
  leading: ['按照?|只[看要查算]|(?<=.)[和与及跟、]|以及']
  status_word: ['[已未待][\u3400-\u9fff]{1,2}']

  # Between what a speaker takes back and what takes its place.
  correcting:
    - '(?:[, ]{0,2}(?:[哦啊呃哎噢额嗯],?不是?(?![对含算要包看用])|,不(?=,)|不是(?=[,是])|不{2,4}|不对|(?:[说搞弄打写看记报输数算听念填发]?错|[看说]岔)了|口误|等等(?!,?再)|等一?下(?!,?再)|算了|更正|我是说|我说的是|应该是)){1,4}[, ]{0,2}(?:是|还是|[改换][成为到]?(?!派))?'
    - ',[哦啊呃嗯]?(?:还是)?[改换][成为]'
  # What may open another command.
  continuing: ['再|顺[便手]|另外|还有|同时|接着|并且?|把|[查看]']
